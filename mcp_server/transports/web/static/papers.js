// The library's records: loading them, naming them, and choosing among them.

import { address, fill, h, joined } from "./dom.js";
import { t } from "./i18n.js";
import { callPages, tools } from "./mcp.js";
import { COMMAS, field, linesOf } from "./widgets.js";

const FRESH_MILLISECONDS = 30_000;
const AUTHORS_NAMED = 3;
let loaded;

/** Every record, newest first. `onPage` sees a large library as it arrives. */
export async function loadPapers({ status, onPage } = {}) {
  const library = { papers: [], collections: [] };
  if (!tools.has("list_papers")) return library;
  for await (const page of callPages("list_papers", { status, limit: 1000 })) {
    library.papers.unshift(...page.papers.reverse());
    library.collections = page.collections.map(({ name }) => name);
    if (page.next_cursor) onPage?.(library);
  }
  return library;
}

/** For suggestions, which may be a little out of date, or missing. */
export function knownPapers() {
  if (!loaded || Date.now() - loaded.at > FRESH_MILLISECONDS) {
    const library = loadPapers().catch(() => ({ papers: [], collections: [] }));
    loaded = { at: Date.now(), library };
  }
  return loaded.library;
}

export function papersChanged() {
  loaded = null;
}

export const titleOf = (paper) => paper.title ?? paper.file ?? paper.key;

export function paperLink(paper) {
  return h("a.title", { href: address("paper", { key: paper.key }) }, titleOf(paper));
}

export function byline({ authors = [], year, venue }, named = AUTHORS_NAMED) {
  const names = authors.slice(0, named).join(", ");
  const who = authors.length > named ? t("{names} et al.", { names }) : names;
  return joined([who, venue && h("i", venue), year && String(year)]);
}

export function statusBadge({ status, content }) {
  const label =
    { indexing: t("Indexing"), failed: t("Failed"), trashed: t("In the trash") }[status] ??
    { abstract: t("Abstract only"), none: t("No text") }[content];
  return label && h("span.badge", { "data-tone": status === "failed" && "bad" }, label);
}

let lists = 0;

/** A text box whose suggestions, `[value, label]` pairs, are fetched when it gets the focus. */
function suggesting(choose, attributes) {
  const list = h("datalist", { id: `suggestions-${++lists}` });
  async function onfocus() {
    const choices = choose(await knownPapers());
    fill(
      list,
      choices.map(([value, label]) => h("option", { value }, label)),
    );
  }
  document.body.append(list);
  return h("input", { list: list.id, autocomplete: "off", onfocus, ...attributes });
}

export const paperInput = (attributes) =>
  suggesting(({ papers }) => papers.map((paper) => [paper.key, titleOf(paper)]), attributes);

export const collectionInput = (attributes) =>
  suggesting(({ collections }) => collections.map((name) => [name]), attributes);

const tagInput = () =>
  suggesting(({ papers }) => [...new Set(papers.flatMap(({ tags }) => tags))].map((tag) => [tag]));

/** The filters that the tools share, folded away until they are wanted. */
export function scopePicker() {
  const year = () => h("input", { type: "number", min: 1, max: 9999 });
  const inputs = {
    collection: collectionInput(),
    tags: tagInput(),
    papers: paperInput(),
    author: h("input"),
    year_from: year(),
    year_to: year(),
  };
  const summary = h("summary", t("All papers"));
  function oninput() {
    const set = Object.values(inputs)
      .map(({ value }) => value.trim())
      .filter(Boolean);
    fill(summary, set.length ? t("Only: {scope}", { scope: set.join(" · ") }) : t("All papers"));
  }
  const element = h(
    "details.scope",
    { oninput },
    summary,
    h(
      "div.fields",
      field(t("Collection"), inputs.collection),
      field(t("Tags"), inputs.tags),
      field(t("Cite keys"), inputs.papers),
      field(t("Author"), inputs.author),
      field(t("From year"), inputs.year_from),
      field(t("To year"), inputs.year_to),
    ),
  );
  const filters = () => ({
    ...Object.fromEntries(Object.entries(inputs).map(([name, { value }]) => [name, value])),
    tags: linesOf(inputs.tags.value, COMMAS),
    papers: linesOf(inputs.papers.value, COMMAS),
  });
  return { element, filters };
}
