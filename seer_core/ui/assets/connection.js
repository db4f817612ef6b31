// The page's side of live.py and serving/pulse.py: one turn at a time, and word of what is wrong.
window.seer ??= (() => {
  const OFFLINE = "There is no connection to SEER. Your work is kept for an hour, and this page goes on when it is back.";
  const SIGNED_OUT = "Your sign-in has ended. Saved decisions are kept.";
  const UNANSWERED = "SEER did not answer. When the page goes on, it shows what was saved.";
  const FORGOTTEN =
    "SEER was restarted, or this page was away too long. Add the image or the table again to go on. " +
    "Decisions in the workspace are kept; those on a temporary desk are not.";
  const RETRY_MILLISECONDS = 1000, PULSE_MILLISECONDS = 30000, BROWSER_SECONDS = 400 * 24 * 3600;

  const random = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("");
  // A frame may be refused storage and cookies.
  const ifAllowed = (work) => { try { return work(); } catch { return null; } };
  const loading = random();
  const address = (route) => `${location.origin}${location.pathname.replace(/\/?$/, "/")}seer/${route}?loading=${loading}`;

  // Gradio may reload the page after a lost connection, so the tab stores what leads back to its work.
  // It is stored only while the page is out of sight, or a duplicated tab would take it along.
  const kept = ifAllowed(() => JSON.parse(sessionStorage.seer)) ?? { token: random() };
  let draft = null, troubled = false, leaving = false;
  const store = () => ifAllowed(() => {
    const tab = document.querySelector('#desk [role="tab"][aria-selected="true"]')?.textContent;
    sessionStorage.seer = JSON.stringify(troubled ? { draft, tab, ...kept } : kept);
  });
  const unstore = () => ifAllowed(() => sessionStorage.removeItem("seer"));
  unstore();

  ifAllowed(() => {
    const browser = document.cookie.match(/(?:^|; )seer-browser=(\w+)/)?.[1] ?? random();
    const scope = location.protocol === "https:" ? "SameSite=None; Secure; Partitioned" : "SameSite=Lax";
    document.cookie = `seer-browser=${browser}; Max-Age=${BROWSER_SECONDS}; Path=/; ${scope}`;
  });

  // Gradio has no setting that adds a header to its requests.
  const plainFetch = window.fetch.bind(window);
  window.fetch = async (resource, options) => {
    const url = String(resource.url ?? resource);
    if (!/\/gradio_api\/|\/seer\/(pulse|leave)/.test(url)) return plainFetch(resource, options);
    const headers = new Headers(options?.headers ?? resource.headers);
    headers.set("x-seer-visit", kept.token);
    if (!url.includes("/gradio_api/run/")) return plainFetch(resource, { ...options, headers });
    turn = new AbortController();
    // A turn that fails is given to Gradio as a plain error, for which it does not reload the page.
    const response = await plainFetch(resource, { ...options, headers, signal: turn.signal }).catch(() => null);
    if (response && response.status !== 401) return response;
    setCutOff(response ? SIGNED_OUT : cutOff ?? OFFLINE);
    return Response.json({ error: UNANSWERED }, { status: 503 });
  };

  let banner = null, trigger = null, turn = null, cutOff = null;
  function say(message, label, action) {
    banner.replaceChildren();
    if (!message) return;
    const line = banner.appendChild(Object.assign(document.createElement("p"), { textContent: message, role: "alert" }));
    if (label) line.append(Object.assign(document.createElement("button"), { textContent: label, onclick: action }));
  }
  function setCutOff(message) {
    if (message === cutOff) return;
    cutOff = message;
    troubled ||= Boolean(message);
    actions.length = 0;
    // On a line that has gone dead, it would never be answered.
    if (message) turn?.abort();
    document.body.classList.toggle("cut-off", Boolean(message));
    say(message, message === SIGNED_OUT && "Sign in again", () => location.reload());
  }

  const actions = [];
  let wanted = false, waiting = false, afresh = true;
  function takeTurn() {
    if (!wanted || waiting || cutOff || !trigger) return;
    [wanted, waiting] = [false, true];
    trigger("click", { actions: actions.splice(0), afresh });
  }
  function send(action) {
    // A key that was pressed without a connection must not decide a post minutes later.
    if (action && !cutOff) actions.push(action);
    wanted = true;
    takeTurn();
  }
  function answered(well) {
    [waiting, afresh] = [false, !well];
    // What was typed ahead counted on the turn that failed.
    if (!well) actions.length = 0;
    takeTurn();
  }

  let learnWhetherLost;
  const wasLost = new Promise((resolve) => (learnWhetherLost = resolve));
  async function pulse() {
    let seen = null;
    while (!leaving) {
      const options = { signal: AbortSignal.timeout(PULSE_MILLISECONDS) };
      const response = await fetch(`${address("pulse")}&seen=${cutOff ? null : seen}`, options).catch(() => null);
      const answer = response?.ok ? await response.json().catch(() => null) : null;
      if (leaving) return;
      if (!answer) {
        setCutOff(response?.status === 401 ? SIGNED_OUT : OFFLINE);
        await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
        continue;
      }
      const lost = kept.visit && kept.visit !== answer.visit, resumed = cutOff;
      if (lost && seen !== null) {
        troubled = true;
        return location.reload();
      }
      setCutOff(null);
      if (lost) say(FORGOTTEN, "Close", () => say(null));
      learnWhetherLost(lost);
      kept.visit = answer.visit;
      if (answer.version !== seen || resumed) send();
      seen = answer.version;
    }
  }

  document.addEventListener("visibilitychange", () => (document.hidden ? store() : unstore()));
  addEventListener("pagehide", () => {
    store();
    leaving = true;
    if (trigger) fetch(address("leave"), { method: "POST", keepalive: true }).catch(() => null);
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  return {
    send,
    answered,
    // Gradio leaves alone an output for which there is no value.
    handOut: (changes) => Object.assign([], Object.fromEntries(changes)),
    connect(element, triggerEvent) {
      const first = !trigger;
      [banner, trigger] = [element, triggerEvent];
      if (first) pulse();
    },
    keepDraft(values) {
      draft = values;
    },
    async takeDraft() {
      // An upload went with the visit, and Gradio would refuse every request that names it.
      const lost = await wasLost, values = kept.draft?.map((value) => (lost && value?.path ? null : value));
      [...document.querySelectorAll('#desk [role="tab"]')].find((tab) => tab.textContent === kept.tab)?.click();
      delete kept.draft;
      delete kept.tab;
      draft = values ?? draft;
      return values ?? [];
    },
  };
})();
