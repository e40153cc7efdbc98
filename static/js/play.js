// A player who is ticked among the found ones moves to the main list, so that the next search keeps them.
const [find, found, here] = ["find", "found", "here"].map((id) => document.getElementById(id));

const countHeads = () => {
  document.getElementById("head-count").value = `${here.querySelectorAll("input:checked").length} ticked`;
};

found.addEventListener("change", ({ target }) => {
  const listed = [...here.querySelectorAll("input")].find((box) => box.value === target.value);
  if (listed) listed.checked = true;
  here.prepend((listed ?? target).closest("li"));
  found.replaceChildren();
  find.value = "";
  find.focus();
  countHeads();
});

// Enter takes the first player found. It must not ask for teams.
find.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  found.querySelector("input")?.click();
});
find.addEventListener("input", () => found.replaceChildren());

here.addEventListener("change", countHeads);
countHeads();

// The list is in another order after a game has started. So Back finds the ticks in the address, by name.
here.closest("form").addEventListener("submit", ({ target }) => {
  const [sent, address] = [new FormData(target), new URL(location)];
  const after = address.searchParams.get("after");
  address.search = new URLSearchParams({ mode: sent.get("mode"), ...(after && { after }) });
  for (const player of sent.getAll("here")) {
    const party = sent.get(`party-${player}`);
    address.searchParams.append("here", player);
    if (party) address.searchParams.append(`party-${player}`, party);
  }
  history.replaceState(null, "", address);
});
