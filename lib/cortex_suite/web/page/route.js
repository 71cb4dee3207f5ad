// The address holds where the user is: #/VIEW/ID?FILTERS.

export function here() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [view, id] = path.split("/");
  return { view, id: Number(id) || null, filters: Object.fromEntries(new URLSearchParams(query)) };
}

export function link(view, id = null, filters = {}) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return `#/${view}${id ? `/${id}` : ""}${query ? `?${query}` : ""}`;
}

/** Unlike `location.replace`, the views have heard of it when this returns. */
export function replaceWith(address) {
  history.replaceState(null, "", address);
  dispatchEvent(new Event("hashchange"));
}

/** This view with the same filters, and another entry. */
export const linkTo = (id) => link(here().view, id, here().filters);

/** This view with some filters changed, and so on its first page unless they name another. */
export function linkWith(changes) {
  const { view, id, filters } = here();
  return link(view, id, { ...filters, offset: "", ...changes });
}
