const API = "/api";

export async function loadOrder(id: number) {
  return (await fetch(`${API}/orders/${id}`)).json();
}

export async function payOrder(id: number) {
  await fetch(`${API}/orders/${id}/pay`, { method: "POST" });
}
