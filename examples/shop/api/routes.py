from fastapi import APIRouter, FastAPI

from .orders import Order, find_order
from .pay import checkout

router = APIRouter(prefix="/orders")


@router.get("/{order_id}")
def show_order(order_id: int) -> Order:
    return find_order(order_id)


@router.post("/{order_id}/pay")
def pay_order(order_id: int) -> None:
    checkout(find_order(order_id))


app = FastAPI()
app.include_router(router, prefix="/api")
