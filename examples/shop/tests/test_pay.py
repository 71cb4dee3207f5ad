from decimal import Decimal

from api.orders import Order
from api.pay import CHARGES, checkout


def test_checkout_charges_pence():
    checkout(Order(1, Decimal("12.50")))
    assert CHARGES[-1] == 1250
