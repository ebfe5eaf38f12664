// Prepares pages so that a framework's habits do not fail an honest app, and describes a page after a failure.
"use strict";

const HYDRATION_WAIT_MS = 10_000;

/** In the page: hides the route announcer of Next.js, which `getByRole("alert")` would find on every page. */
function hideRouteAnnouncer() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("next-route-announcer { display: none !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

/** In the page: tells whether React has taken over the controls. Before that, typing and clicks are lost. */
function isHydrated() {
  if (!window.__next_f && !window.__NEXT_DATA__) return true;
  const propsOf = (element) => element[Object.keys(element).find((key) => key.startsWith("__reactProps"))];
  // React never takes over HTML that the app inserts as text, such as a link in rendered Markdown.
  const isInRawHtml = ({ parentElement: parent }) =>
    parent && (propsOf(parent)?.dangerouslySetInnerHTML || isInRawHtml(parent));
  const controls = [...document.querySelectorAll("a, button, input, select, textarea")];
  return controls.every((control) => propsOf(control) || isInRawHtml(control));
}

/** Makes `goto` and `reload` wait for hydration, unless the test chose what to wait for. */
function waitForHydrationAfterLoads(page) {
  for (const method of ["goto", "reload"]) {
    const load = page[method].bind(page);
    page[method] = async (...args) => {
      const response = await load(...args);
      if (args.at(-1)?.waitUntil) return response;
      // A control that React did not make never hydrates. The test then goes on after the wait.
      await page.waitForFunction(isHydrated, undefined, { timeout: HYDRATION_WAIT_MS }).catch(() => {});
      return response;
    };
  }
}

async function prepareContext(context) {
  await context.addInitScript(hideRouteAnnouncer);
  context.on("page", waitForHydrationAfterLoads);
}

/** Returns the page's path and its text on one line, or nothing if the page is gone. */
async function describePage(page) {
  try {
    const content = (await page.locator("main").count()) > 0 ? page.locator("main").first() : page.locator("body");
    const text = await content.innerText({ timeout: 2000 });
    const { pathname, search } = new URL(page.url());
    return `${pathname}${search} shows "${text.replace(/\s+/g, " ").trim().slice(0, 600)}"`;
  } catch {
    return undefined;
  }
}

module.exports = { prepareContext, describePage };
