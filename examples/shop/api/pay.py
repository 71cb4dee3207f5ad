from .orders import Order

CHARGES: list[int] = []


def charge_card(amount: int) -> None:
    """Take a payment from the customer's card."""
    CHARGES.append(amount)


def checkout(order: Order) -> None:
    """Pay for an order."""
    charge_card(order.total_in_pence())
