// Menus for a paper's choices, and what the runs that match them gave. See readings.show_picker.
for (const box of document.querySelectorAll(".knn-picker:empty")) {
  const study = JSON.parse(box.dataset.study);
  const picked = {};
  const menus = {};

  const add = (parent, tag, text = "") => {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
  };
  const number = (value) => String(Number(value.toPrecision(3))).replace("-", "−");
  const word = (value) => (/^[\w.-]+$/.test(value) ? value : `"${value}"`);

  const showClaim = (parent, [text, unit], outcomes) => {
    const line = add(add(parent, "li", text), "div");
    const counts = new Map();
    for (const [verdict] of outcomes) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
    for (const [verdict, count] of [...counts].sort((a, b) => b[1] - a[1])) {
      const badge = add(line, "span", `${count} ${verdict}`);
      badge.className = "knn-badge";
      badge.style = `color:#fff;background:${study.colours[verdict]}`;
      line.append(" ");
    }
    const estimates = outcomes.map(([, estimate]) => estimate).filter((value) => value !== null);
    if (estimates.length) {
      const ends = new Set([Math.min(...estimates), Math.max(...estimates)].map(number));
      line.append(`${[...ends].join(" to ")} ${unit}`);
    }
  };

  const showPage = (parent, page) => {
    const own = Object.keys(picked).filter((name) => page.trials.some((t) => name in t.parameters));
    const matches = (trial) => own.every((name) => trial.parameters[name] === picked[name]);
    // A reading that got a second look may lie outside the sample.
    const trials = (page.trials.some(matches) ? page.trials : page.again).filter(matches);
    const section = add(parent, "div");
    const runs = `${trials.length} matching run${trials.length === 1 ? "" : "s"}`;
    add(add(section, "p"), "b", `${page.notebook}: ${runs}`);
    if (trials.length) {
      const list = add(section, "ul");
      for (const [name, claim] of Object.entries(page.claims)) {
        showClaim(list, claim, trials.map((trial) => trial.outcomes[name]));
      }
    }
    const parameters = trials[0]?.parameters ?? Object.fromEntries(own.map((n) => [n, picked[n]]));
    const options = Object.entries(parameters).map(([name, value]) => ` -p ${name} ${word(value)}`);
    add(section, "small", trials.length ? "To run the first as a page:" : "It was not in the sample. To run it:");
    add(section, "pre", `knnbook run ${page.notebook}${options.join("")}`);
  };

  const refresh = () => {
    for (const [name, , values] of study.choices) {
      const place = menus[name].selectedIndex;
      if (place) picked[name] = values[place - 1];
      else delete picked[name];
    }
    results.replaceChildren();
    for (const page of study.pages) showPage(results, page);
  };

  const presets = add(box, "p");
  for (const [title, reading] of Object.entries(study.presets)) {
    add(presets, "button", title).onclick = () => {
      for (const [name, , values] of study.choices) {
        menus[name].selectedIndex = values.indexOf(reading[name]) + 1;
      }
      refresh();
    };
  }
  const form = add(box, "form");
  for (const [name, question, values] of study.choices) {
    menus[name] = add(add(form, "label", question), "select");
    menus[name].name = name;
    for (const value of ["any", ...values]) add(menus[name], "option", value);
  }
  const results = add(box, "section");
  form.onchange = refresh;
  refresh();
}
