// Turns the rows that shards.py wrote into objects that refer to each other.
// A large graph has a shard of rows for each repository. Numbers count within a shard.

import { byId } from "./dom.js";

const common = JSON.parse(byId("common").textContent);
const shards = JSON.parse(byId("shards").textContent).map((rows) => ({ rows }));

const readIri = ([stem, end], shard) => shard.rows.iriStems[stem] + end;

export const networkSettings = common.network;

export const projects = [];
for (const shard of shards) {
  shard.projects = shard.rows.projects.map((name, at) => ({
    name,
    key: name ?? `unknown-${projects.length + at}`,
    label: name ?? "Unknown repository",
  }));
  projects.push(...shard.projects);
}

export const unclassified = {
  id: "unclassified",
  kind: "cause",
  label: "Unclassified",
  definition: "Nothing in the pull request names a cause.",
  inProduct: true,
  synonyms: [],
  children: [],
};

const classes = common.concepts.map((row) => {
  const [iri, id, kind, label, labelZh, definition, parent, inProduct, synonyms] = row;
  return {
    type: "concept",
    iri,
    id,
    kind,
    label,
    labelZh,
    definition,
    parent,
    inProduct,
    synonyms,
    children: [],
  };
});

export const concepts = new Map([unclassified, ...classes].map((concept) => [concept.id, concept]));
for (const concept of classes) {
  concept.parent = concepts.get(concept.parent);
  concept.parent?.children.push(concept);
}

export const components = [];
const backendsByIri = new Map(); // every shard has its own row for one

function readComponent([packedIri, kind, label, project, parent, former, deleted], shard) {
  const iri = readIri(packedIri, shard);
  if (backendsByIri.has(iri)) return backendsByIri.get(iri);
  const component = {
    type: "component",
    iri,
    index: components.length,
    kind,
    label,
    project: shard.projects[project],
    parent,
    former,
    deleted,
    children: [],
  };
  components.push(component);
  if (kind === "backend") backendsByIri.set(iri, component);
  return component;
}

/** Positions count code points, as in Python. */
function titleQuote([start, end], title) {
  const part = (from, to) => [...title].slice(from, to).join("");
  return { field: "title", prefix: part(0, start), text: part(start, end), suffix: part(end) };
}

/** A function that gives the quote, or null. Few are ever looked at, so none is unpacked before. */
const lazyQuote = (row, title) => () => row && readQuote(row, title);

function readQuote(row, title) {
  if (row.length === 2) return titleQuote(row, title);
  const [field, prefix, text, suffix, place] = row;
  return { field, prefix, text, suffix, place };
}

function readFact([id, basis, isGuess, confidence, quote, by], title) {
  return { id, concept: concepts.get(id), basis, isGuess, confidence, quote: lazyQuote(quote, title), by };
}

function readChange(row, shard) {
  const [packedIri, project, ref, title, date, state, author, url, role, files, verdict, facts] = row;
  const [{ name }, iri] = [shard.projects[project], readIri(packedIri, shard)];
  return {
    type: "change",
    iri,
    project: shard.projects[project],
    ref,
    label: projects.length > 1 && name ? name.split("/").pop() + ref : ref,
    title: title || "(no title)",
    date,
    state,
    author,
    url: url === true ? iri : url,
    role,
    files,
    verdict: verdict && readFact(verdict, title),
    facts: facts.map((fact) => readFact(fact, title)),
    backlinks: [],
    bugs: [],
  };
}

for (const shard of shards) {
  shard.changes = shard.rows.changes.map((row) => readChange(row, shard));
  shard.components = shard.rows.components.map((row) => readComponent(row, shard));
  shard.things = []; // by number. Only an updated shard lists any, as they are no longer in order
  [...shard.changes, ...shard.components, ...classes].forEach((thing, at) => {
    shard.things[shard.rows.numbers?.[at] ?? at] = thing;
  });
  for (const component of shard.components) {
    component.parent = shard.things[component.parent];
    component.parent?.children.push(component);
  }
}

export const mainComponents = [
  ...new Set(shards.flatMap((shard) => shard.rows.main.map((at) => shard.things[at]))),
];

export const changes = shards.flatMap((shard) => shard.changes);
changes.forEach((change, index) => Object.assign(change, { index }));

/** All that can be a node of the network. */
export const things = [...changes, ...components, ...classes];

export const subjects = shards.flatMap((shard) => shard.rows.subjects.map((at) => shard.things[at]));

const changesByIri = new Map(shards.length > 1 ? changes.map((change) => [change.iri, change]) : []);

/** The end of a link or an edge: a number in this shard, or the IRI of a change in another. */
const readEnd = (end, shard) => (typeof end === "string" ? changesByIri.get(end) : shard.things[end]);

/** A quote, and the change whose words it is. */
const quoteFrom = (quote, source) => ({ quote: lazyQuote(quote, source?.title), source });

function readMention([component, basis, quote, source], shard) {
  return { component: shard.things[component], basis, ...quoteFrom(quote, shard.things[source]) };
}

function readLink([relation, target, label, url, basis, quote], source, shard) {
  return { relation, target: readEnd(target, shard), label, url, basis, ...quoteFrom(quote, source) };
}

function readEdge([type, target, source], change, shard) {
  const [name, kind, detail, isGuess] = shard.rows.edgeTypes[type];
  return {
    source: shard.things[source] ?? change,
    target: readEnd(target, shard),
    name,
    kind,
    detail,
    isGuess,
  };
}

function readRepair([kinds, ...named], title, shard) {
  const [addsCalls, removesCalls, modelledOn] = named.map((rows) =>
    rows.map((row) => readMention(row, shard)),
  );
  return { kinds: kinds.map((kind) => readFact(kind, title)), addsCalls, removesCalls, modelledOn };
}

for (const shard of shards) {
  shard.changes.forEach((change, at) => {
    const [links, edges, repair] = shard.rows.changes[at].slice(-3);
    change.files = change.files.map((file) => shard.things[file]);
    change.links = links.map((link) => readLink(link, change, shard));
    change.edges = edges.map((edge) => readEdge(edge, change, shard));
    change.repair = repair && readRepair(repair, change.title, shard);
    for (const link of change.links) link.target?.backlinks.push(link);
  });
}

function readStory([explanation, fault, triggers, repair, behaviours], shard) {
  const readWords = ([basis, by, quote, source]) => ({
    basis,
    by,
    ...quoteFrom(quote, shard.things[source]),
  });
  return {
    explanation: explanation && readWords(explanation),
    fault: fault && readMention(fault, shard),
    triggers: triggers.map(readWords),
    repair: repair && readWords(repair),
    behaviours: behaviours.map(([actor, name, target, quote, source]) => ({
      actor: shard.things[actor],
      name,
      target: shard.things[target],
      basis: "stated",
      ...quoteFrom(quote, shard.things[source]),
    })),
  };
}

function readBug([iri, fixes, date, guessed, places, claims, mentions, story], shard) {
  return {
    iri: readIri(iri, shard),
    fixes: fixes.map((at) => shard.things[at]),
    date,
    guessed,
    ranked: places !== null,
    places: (places ?? []).map((at) => shard.things[at]),
    claims: claims.map(([id, basis, isGuess, source]) => ({
      concept: concepts.get(id),
      basis,
      isGuess,
      source: shard.things[source],
    })),
    mentions: mentions.map((row) => readMention(row, shard)),
    story: story && readStory(story, shard),
  };
}

export const bugs = shards.flatMap((shard) => shard.rows.bugs.map((row) => readBug(row, shard)));
for (const bug of bugs) for (const change of bug.fixes) change.bugs.push(bug);

/** The nodes and edges that pyvis made, if the page opens as a network. */
export const openingNetwork = JSON.parse(byId("opening").textContent);

/** A concept or a component, and all above it. */
export function ancestry(thing) {
  const line = [];
  for (let above = thing; above; above = above.parent) line.push(above);
  return line;
}

export const isBelow = (thing, above) => ancestry(thing).includes(above);

export const isPath = (component) => component.kind === "file" || component.kind === "directory";

export function newestFirst(first, second) {
  const [a, b] = [first.date ?? "", second.date ?? ""];
  return a < b ? 1 : a > b ? -1 : 0;
}
