// List the results of a search, and highlight the query in their excerpts and in the page found.

const EXCERPT_LENGTH = 180;
const EXCERPT_CONTEXT = 50; // characters before the first match

// Return the [start, end] offsets of the matches in `text`, in order, with overlaps merged.
function findMatches(patterns, text) {
  const matches = patterns.flatMap(pattern => [...text.matchAll(pattern)]);
  const spans = [];
  for (const match of matches.sort((first, second) => first.index - second.index)) {
    const end = match.index + match[0].length;
    const previous = spans.at(-1);
    if (previous && match.index <= previous[1]) previous[1] = Math.max(previous[1], end);
    else spans.push([match.index, end]);
  }
  return spans;
}

function highlightMatches(element, patterns) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const textNodes = [];
  while (walker.nextNode()) textNodes.push(walker.currentNode);
  for (const node of textNodes.filter(node => !node.parentElement.closest("svg, style, .slider, button"))) {
    for (const [start, end] of findMatches(patterns, node.data).reverse()) {
      const range = new Range();
      range.setStart(node, start);
      range.setEnd(node, end);
      range.surroundContents(createElement("mark"));
    }
  }
}

// Return the part of `text` around its first longest match of the `patterns` that `title` lacks.
function createExcerpt({ title, text }, patterns) {
  const spans = findMatches(patterns.filter(pattern => !countMatches(pattern, title)), text);
  spans.sort((first, second) => second[1] - second[0] - (first[1] - first[0]));
  const start = Math.max(0, (spans[0]?.[0] ?? 0) - EXCERPT_CONTEXT);
  const end = start + EXCERPT_LENGTH;
  // Drop a word that the cut has split.
  const excerpt = start ? text.slice(start, end).replace(/^\w* ?/, "…") : text.slice(0, end);
  return end < text.length ? excerpt.replace(/ ?\w*$/, "…") : excerpt;
}

function showResults(list, query) {
  document.querySelector(".search-form input").value = query;
  const { words, phrases } = parseQuery(query);
  const results = searchSite({ words, phrases });
  document.getElementById("no-results").hidden = !query || results.length > 0;
  for (const { url, pageTitle, section } of results) {
    const item = appendElement(list, "li");
    appendElement(item, "a", {
      href: `${url}?${new URLSearchParams({ q: query })}#${section.id}`,
      textContent: section.title === pageTitle ? pageTitle : `${pageTitle} › ${section.title}`,
    });
    appendElement(item, "p", { textContent: createExcerpt(section, [...words, ...phrases]) });
  }
  highlightMatches(list, words);
}

// Highlight `patterns` in the page. If the target section's only matches are folded, unfold the first.
function highlightPage(patterns) {
  highlightMatches(document.querySelector("article"), patterns);
  const section = document.getElementById(location.hash.slice(1))?.closest("section");
  const folds = [...(section?.querySelectorAll("mark") ?? [])].map(mark => mark.closest("details"));
  if (folds.length && folds.every(Boolean)) folds[0].open = true;
}

document.addEventListener("DOMContentLoaded", () => {
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const list = document.querySelector("ul#results");
  if (list) showResults(list, query);
  else if (query) highlightPage(parseQuery(query).words);
});
