const { test, expect } = require("./kit.cjs");

test("Read a topic", async ({ page, mirror, values }) => {
  const topic = mirror.topic({ messages: 12 });
  await page.goto("/topics");
  await page.getByLabel("Topic id").fill(topic.id);
  await page.getByRole("button", { name: "Load" }).click();
  await expect(page.getByTestId("message")).toHaveCount(values.count);
  await expect(page.getByTestId("message").first()).toContainText(topic.messages.at(-1).text);
});
