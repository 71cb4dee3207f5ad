from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Order:
    """What a customer has bought."""

    id: int
    total: Decimal  # in pounds

    def total_in_pence(self) -> int:
        return int(self.total * 100)


ORDERS: dict[int, Order] = {}


def find_order(order_id: int) -> Order:
    return ORDERS[order_id]
