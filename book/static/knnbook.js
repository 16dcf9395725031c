// Sphinx indexes Chinese by words, but splits a query only at spaces and punctuation.
// This cuts each run of Chinese into the longest words that the index holds.
function splitQuery(query) {
  const known = (word) => word in Search._index.terms || word in Search._index.titleterms;
  const cut = (run) => {
    if (run.length < 2) return [];
    for (let end = run.length; end > 1; end--) {
      if (known(run.slice(0, end))) return [run.slice(0, end), ...cut(run.slice(end))];
    }
    return cut(run.slice(1));
  };
  const runs = query.match(/\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{N}_])+/gu) ?? [];
  return runs.flatMap((run) => (/\p{Script=Han}/u.test(run) && cut(run).length ? cut(run) : run));
}
