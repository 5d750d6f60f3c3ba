// Turn a query into patterns for its words and phrases.
// Sphinx's language_data.js provides `Stemmer` and `stopwords`, and glossary.js provides `glossary`.

const CHINESE_STOPWORDS = new Set(
  "的 了 是 有 在 和 与 我 要 用 个 第 次 太 很 吗 呢 吧 啊 请问 什么 为什么 为何 怎么 怎样 怎么样 如何 办 哪 哪里 哪个 哪些 意思".split(" "),
);
const NUMERALS = "零 一 二 三 四 五 六 七 八 九 十 十一 十二".split(" ");
const NUMBERING = /(?<=第|作业)(十[一二]?|[一二三四五六七八九])/g; // elsewhere, a numeral is part of a word
const CONTRACTION = /\w+n['’]t\b|\b['’]\w+/g; // doesn't, and the 's of Bratu's
const TOKEN = /\p{Script=Han}+|\d+(?:\.\d+)*|\p{LC}+(?:[_.]\p{LC}+)*/gu;
const WORD_GAP = "\\W{0,3}";

function splitWords(text) {
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  const numbered = text.replace(NUMBERING, numeral => NUMERALS.indexOf(numeral));
  return (numbered.match(TOKEN) ?? []).flatMap(token => Array.from(segmenter.segment(token), part => part.segment));
}

// Return a pattern's source. A number matches by value, and an English word by its stem.
function createWordSource(word) {
  if (/^\d/.test(word)) return `(?<![\\d.])0*${word.replace(/^0+\B/, "").replaceAll(".", "\\.")}(?!\\.?\\d)`;
  if (!/^[a-z]/.test(word)) return word; // Chinese, or a person's name in the glossary
  let stem = new Stemmer().stemWord(word);
  while (!word.startsWith(stem)) stem = stem.slice(0, -1); // the stem of "theory" is "theori"
  return `(?<![a-z])${stem.split(/[_.]/).join("[_. ]")}${word.length > 2 ? "[a-z]*" : "(?![a-z])"}`;
}

// Return a pattern for all the `names` of a term in the glossary, except at the end of a longer
// term: "nonlinear least squares" is not a match for "least squares".
function createSynonymPattern(names) {
  const sources = names.map(name => {
    const longerNames = glossary.flat().filter(other => other !== name && other.endsWith(name));
    const lookbehinds = longerNames.map(other => `(?<!${other.slice(0, -name.length)})`);
    return lookbehinds.join("") + name.match(TOKEN).map(createWordSource).join("[-– ]?");
  });
  return new RegExp(sources.join("|"), "gi");
}

// Return the sources of the patterns for `text`, in order. The longest term of the glossary goes first.
function createSources(text, synonymPatterns) {
  const [term] = synonymPatterns
    .map(pattern => ({ source: pattern.source, match: text.matchAll(pattern).next().value }))
    .filter(({ match }) => match)
    .sort((first, second) => second.match[0].length - first.match[0].length);
  if (!term) {
    return splitWords(text).filter(word => !stopwords.has(word) && !CHINESE_STOPWORDS.has(word)).map(createWordSource);
  }
  const { 0: name, index } = term.match;
  const [before, after] = [text.slice(0, index), text.slice(index + name.length)];
  return [...createSources(before, synonymPatterns), `(?:${term.source})`, ...createSources(after, synonymPatterns)];
}

// Return patterns for the words of `query`, and for the phrases of two adjacent words.
function parseQuery(query) {
  const text = query.normalize("NFKC").toLowerCase().replace(CONTRACTION, "");
  const sources = createSources(text, glossary.map(createSynonymPattern));
  const compile = source => new RegExp(source, "gi");
  return {
    words: sources.map(compile),
    phrases: sources.slice(1).map((source, index) => compile(sources[index] + WORD_GAP + source)),
  };
}
