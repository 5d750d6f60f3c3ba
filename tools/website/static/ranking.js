// Rank the pages in `searchIndex` by BM25, for the patterns that query.js gives.

const SATURATION = 1.2; // k1 of BM25
const LENGTH_NORMALIZATION = 0.5; // b of BM25
const TITLE_WEIGHT = 1.5; // relative to a section's text
const DEFINITION_WEIGHT = 2;
const PHRASE_WEIGHT = 0.5; // relative to a word
const README_PRIOR = 1.3;
const LESSON_PRIOR = 1.6;
const LESSON_PRIOR_STEP = 0.025; // a later lesson uses the terms that an earlier one explains
const MIN_COVERAGE = 0.5; // a section with no more than this is not listed

function computeSum(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0);
}

function countMatches(pattern, text) {
  return text.match(pattern)?.length ?? 0;
}

function getFullText({ title, text }) {
  return `${title} ${text}`;
}

// Return `pattern` with its inverse document frequency in `texts`, times `factor`, as its weight.
function createTerm(pattern, texts, factor) {
  const textCount = texts.filter(text => text.search(pattern) >= 0).length;
  return { pattern, weight: factor * Math.log((texts.length + 1) / (textCount + 0.5)) };
}

// Return the fraction of the total weight of `terms` that `text` matches.
function computeCoverage(terms, text) {
  const weights = terms.map(({ pattern, weight }) => (countMatches(pattern, text) ? weight : 0));
  return computeSum(weights) / computeSum(terms.map(term => term.weight));
}

// Return the BM25 score of `text`, among texts of `meanLength` characters.
function scoreText(terms, text, meanLength = text.length) {
  const halfCount = SATURATION * (1 + LENGTH_NORMALIZATION * (text.length / meanLength - 1));
  return computeSum(
    terms.map(({ pattern, weight }) => {
      const count = countMatches(pattern, text);
      return count && (weight * count) / (count + halfCount);
    }),
  );
}

// Return the factor by which the page at `url` is preferred to a sheet or to documentation.
function getPrior(url) {
  const lessonNumber = url.match(/^notebooks\/(\d+)/)?.[1];
  if (lessonNumber) return LESSON_PRIOR - LESSON_PRIOR_STEP * lessonNumber;
  return url === "index.html" ? README_PRIOR : 1;
}

// Return each relevant page with its best section. A page that the query names goes first.
function searchSite({ words, phrases }) {
  const texts = searchIndex.flatMap(page => page.sections.map(getFullText));
  const totalLength = computeSum(texts.map(text => text.length));
  const wordTerms = words.map(pattern => createTerm(pattern, texts, 1));
  const terms = [...wordTerms, ...phrases.map(pattern => createTerm(pattern, texts, PHRASE_WEIGHT))];

  function searchPage({ url, labels, sections }) {
    const pageTitle = sections[0].title;
    const isNamed = phrases.some(pattern => countMatches(pattern, labels));
    const label = isNamed ? labels : "";
    const contentTerms = terms.filter(term => !countMatches(term.pattern, label));
    const scoreSection = ({ title, text, definitions }) =>
      scoreText(contentTerms, text, totalLength / texts.length) +
      TITLE_WEIGHT * scoreText(contentTerms, `${pageTitle} ${title}`) +
      DEFINITION_WEIGHT * scoreText(contentTerms, definitions);
    const [section] = sections
      .filter(section => computeCoverage(wordTerms, `${label} ${pageTitle} ${getFullText(section)}`) > MIN_COVERAGE)
      .sort((first, second) => scoreSection(second) - scoreSection(first));
    if (!section) return [];
    const pageScore = scoreText(terms, sections.map(getFullText).join(" "), totalLength / searchIndex.length);
    return [{ url, pageTitle, section, isNamed, score: (scoreSection(section) + pageScore) * getPrior(url) }];
  }

  const results = searchIndex.flatMap(searchPage);
  return results.sort((first, second) => second.isNamed - first.isNamed || second.score - first.score);
}
