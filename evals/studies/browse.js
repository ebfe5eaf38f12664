// The evaluator's browser: node browse.js CHROMIUM STATE_FILE APP 'ACTIONS'. prompts/evaluator.md lists the actions.
const fs = require("node:fs");
const { chromium } = require("playwright");

const [executablePath, stateFile, app, given] = process.argv.slice(2);
const MOST_TEXT = 20000;
// The study's network has no way out, and all its outside hosts use HTTPS. Other builds are served on other ports.
const allowed = url => url.protocol === "https:" || url.port === new URL(app).port;
let browser, context, page;

async function visitAs(storageState) {
  await context?.close();
  context = await browser.newContext({ storageState, serviceWorkers: "block" });
  context.setDefaultTimeout(15000);
  context.setDefaultNavigationTimeout(30000);
  await context.route(url => !allowed(url), route => route.abort());
  page = await context.newPage();
  page.on("console", message => message.type() === "error" && console.log(`console error: ${message.text()}`));
  page.on("pageerror", error => console.log(`page error: ${error.message}`));
  page.on("dialog", dialog => (console.log(`dialog, accepted: ${dialog.message()}`), dialog.accept()));
}

async function settled(step) {
  const response = await step;
  await page.waitForLoadState("networkidle", { timeout: 5000 }).catch(() => {});
  return `${response?.status() ?? "now at"} ${page.url()}`;
}

const ACTIONS = {
  open(address) {
    const url = new URL(address, app);
    if (!allowed(url)) throw new Error(`only ${app} and the mirror node can be reached`);
    return settled(page.goto(url.href));
  },
  reload: () => settled(page.reload()),
  back: () => settled(page.goBack()),
  click: target => settled(page.locator(target).click()),
  press: (target, key) => settled(page.locator(target).press(key)),
  fill: (target, text) => page.locator(target).fill(text),
  select: (target, option) => page.locator(target).selectOption(option),
  read: (target = "body") => page.locator(target).allInnerTexts().then(texts => texts.join("\n")),
  outline: () => page.locator("body").ariaSnapshot(),
  script: expression => page.evaluate(expression),
  answer(urlPart, status, body = "") {
    const reply = { status, headers: { "access-control-allow-origin": "*" }, [typeof body === "string" ? "body" : "json"]: body };
    return page.route(url => url.href.includes(urlPart), route => (status ? route.fulfill(reply) : route.abort()));
  },
  resize: (width, height) => page.setViewportSize({ width, height }),
  wait: seconds => page.waitForTimeout(Math.min(seconds, 30) * 1000),
  fresh: () => visitAs(undefined),
};

async function main() {
  const actions = JSON.parse(given ?? fs.readFileSync(0, "utf8"));
  if (!Array.isArray(actions) || !actions.every(action => Array.isArray(action) && Object.hasOwn(ACTIONS, action[0]))) {
    throw new Error(`give a list such as [["open", "/"], ["read"]]; the actions are ${Object.keys(ACTIONS).join(", ")}`);
  }
  browser = await chromium.launch({ executablePath });
  await visitAs(fs.existsSync(stateFile) ? stateFile : undefined);
  try {
    for (const [name, ...values] of actions) {
      console.log(`> ${JSON.stringify([name, ...values])}`);
      const result = await ACTIONS[name](...values);
      const text = typeof result === "string" ? result : JSON.stringify(result);
      if (text) console.log(text.length > MOST_TEXT ? `${text.slice(0, MOST_TEXT)}\n(cut at ${MOST_TEXT} characters)` : text);
    }
  } finally {
    await context.storageState({ path: stateFile });
  }
}

main()
  .catch(error => {
    console.log(`stopped: ${error.message}`);
    process.exitCode = 1;
  })
  .finally(() => browser?.close());
