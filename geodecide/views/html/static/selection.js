// What is selected. It is kept in the page's address, so that a link, a reload and Back all show the same.
// A control only ever changes the address; the filters and every view, the control included, then follow it.

class Selection {
  #address = new URLSearchParams();
  #readers = new Map();
  #filters = new Map();
  #followers = [];

  constructor(network) {
    this.network = network;
  }

  /** `read` turns a name's values in the address into a filter: {words, test(asset)}, and perhaps testWork(work). */
  define(name, read) {
    this.#readers.set(name, read);
  }

  follow(follower) {
    this.#followers.push(follower);
  }

  values(name) {
    return this.#address.getAll(name);
  }

  /** Give names new lists of values. With `replace`, as while typing, Back skips the step. */
  set(changes, { replace = false } = {}) {
    const address = new URLSearchParams(this.#address);
    address.delete("page");
    for (const [name, values] of Object.entries(changes)) {
      address.delete(name);
      for (const value of values) address.append(name, value);
    }
    this.go(address.toString(), replace);
  }

  /** Add a value to a name's list, or take it out. */
  toggle(name, value) {
    const values = this.values(name);
    this.set({ [name]: values.includes(value) ? values.filter((other) => other !== value) : [...values, value] });
  }

  clear() {
    this.set(Object.fromEntries([...this.#readers.keys()].map((name) => [name, []])));
  }

  go(address, replace = false) {
    history[replace ? "replaceState" : "pushState"](null, "", `#${address}`);
    this.readAddress();
  }

  /** An address with no "=" names a part of the page, and selects everything. */
  readAddress() {
    this.#address = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
    const given = [...this.#readers].filter(([name]) => this.#address.has(name));
    this.#filters = new Map(given.map(([name, read]) => [name, read(this.values(name))]).filter(([, filter]) => filter));
    this.assets = this.without(null);
    for (const follower of this.#followers) follower();
  }

  /** The assets that pass every filter but one: a control shows what choosing otherwise would give. */
  without(name) {
    if (name && !this.#filters.has(name)) return this.assets;
    const tests = [...this.#filters].filter(([other]) => other !== name).map(([, filter]) => filter.test);
    return tests.reduce((assets, test) => assets.filter(test), this.network.everyAsset);
  }

  /** An asset's funded works, less those outside a selected year or scheme. */
  worksOf(asset) {
    const passes = (work) => [...this.#filters.values()].every(({ testWork }) => !testWork || testWork(work));
    return this.network.works.get(asset)?.filter(passes) ?? [];
  }

  fundedCost(asset) {
    return this.worksOf(asset).reduce((sum, work) => sum + work.cost, 0);
  }

  get words() {
    return [...this.#filters.values()].map((filter) => filter.words);
  }
}

/** The bar that says what is selected. */
function startSummary(selection) {
  const { network } = selection;
  const bar = one("#selection");
  const sum = (assets, value) => assets.reduce((total, asset) => total + (value(asset) || 0), 0);
  const wholeLoss = sum(network.everyAsset, network.columns.risk.value);
  one("#clear").onclick = () => {
    selection.clear();
    one("#bands button")?.focus({ preventScroll: true });
  };
  selection.follow(() => {
    const { words, assets } = selection;
    const loss = share(sum(assets, network.columns.risk.value), wholeLoss);
    const funded = sum(assets, (asset) => selection.fundedCost(asset));
    const facts = [
      network.losses && wholeLoss > 0 && `${loss} of the expected loss`,
      network.planned && `${network.money(number(Math.round(funded)))} funded`,
    ].filter(Boolean);
    const size = `${number(network.count(assets))} of ${counted(network.assets, "asset")}`;
    document.documentElement.classList.toggle("narrowed", words.length > 0);
    one("#clear").hidden = !words.length;
    one("p", bar).textContent = words.length
      ? `${size}${facts.length ? `, with ${facts.join(" and ")}` : ""}. Selected: ${words.join("; ")}`
      : "Choose a cell, a priority or a route to narrow the matrix, the map and the list together.";
    // The bar sticks to the top of the window, so whatever is scrolled to must stop below it.
    document.documentElement.style.scrollPaddingTop = `${(words.length ? bar.offsetHeight : 0) + 8}px`;
  });
}

/** A link within the page keeps the selection, unless it names one of its own in `data-select`. */
function startLinks(selection) {
  addEventListener("popstate", () => selection.readAddress());
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    selection.go(link.dataset.select ?? location.hash.slice(1));
    one(link.dataset.select ? "#assets" : link.getAttribute("href")).scrollIntoView();
  });
}
