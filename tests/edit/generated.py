"""Generated recipes in many layouts, with comments wherever YAML allows one."""

import json
import re

WORDS = ["tips", "チップを見る", "a: b", "no", "café", "x # y", "1e3", "it's", "[x], {y}", "🙂"]


def chance(rng, percent):
    """Return True in about `percent` of 100 calls. `rng.random()` would not do: Hypothesis prefers tiny floats."""
    return rng.randrange(100) >= 100 - percent


def recipe_data(rng):
    commands = [{"name": "install", "command": "yarn install"}, {"name": "build", "command": "yarn build"}]
    data = {
        "schemaVersion": 3,
        "name": "tip-jar",
        "description": rng.choice(WORDS),
        "baseline": {"commands": commands},
    }
    optional = {
        "maxAttempts": rng.randint(1, 9),
        "agent": "cursor",
        "requiredFiles": ["README.md", "package.json"][: rng.randint(1, 2)],
        "constraints": {"packageManager": "yarn@3.2.3", "forbiddenWorkspaces": ["docs"]},
        "templateMetadata": {"name": rng.choice(WORDS)},
        "validator": {"enabled": False},
    }
    data.update(rng.sample(list(optional.items()), rng.randint(0, len(optional))))
    return dict(rng.sample(list(data.items()), len(data)))


class Writer:
    def __init__(self, rng):
        self.rng, self.count = rng, 0
        self.step = rng.choice([2, 2, 4])
        self.dash = rng.choice([0, self.step])

    def comment(self, before=" "):
        self.count += 1
        return f"{before}# note{self.count} {self.rng.choice(WORDS)}" if chance(self.rng, 40) else ""

    def scalar(self, value):
        if not isinstance(value, str):
            return json.dumps(value)
        forms = [json.dumps(value, ensure_ascii=False), "'" + value.replace("'", "''") + "'"]
        return self.rng.choice(forms + [value] * 4 * bool(re.fullmatch(r"(?!no$)[^\W\d][\w@. -]+", value)))

    def flow(self, value, indent, spread):
        if not isinstance(value, (dict, list)):
            return self.scalar(value)
        labels = [f"{key}: " for key in value] if isinstance(value, dict) else [""] * len(value)
        children = value.values() if isinstance(value, dict) else value
        entries = [
            label + self.flow(child, indent + 2, spread and chance(self.rng, 50))
            for label, child in zip(labels, children)
        ]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        if not spread:
            pad = self.rng.choice(["", " "])
            return opening + pad + ", ".join(entries) + pad + closing
        margin, commas = "\n" + " " * (indent + 2), [","] * (len(entries) - 1) + [self.rng.choice(["", ","])]
        body = "".join(self.comment(margin) + margin + e + comma + self.comment() for e, comma in zip(entries, commas))
        return f"{opening}{self.comment()}{body}{margin}{closing}"

    def value(self, value, indent):
        """What follows a key's colon."""
        if isinstance(value, str) and value in WORDS and chance(self.rng, 20):
            return f" {self.rng.choice(['>-', '|-'])}{self.comment()}\n{' ' * (indent + 8)}{value}"
        if not isinstance(value, (dict, list)) or chance(self.rng, 30):
            return " " + self.flow(value, indent, chance(self.rng, 50)) + self.comment()
        return self.comment() + self.block(value, indent + (self.step if isinstance(value, dict) else self.dash))

    def block(self, value, indent):
        margin, text = "\n" + " " * indent, ""
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            text += self.rng.choice(["", "", "\n"]) + self.comment(margin) + margin
            if isinstance(step, str):
                text += f"{step}:{self.value(child, indent)}"
            elif isinstance(child, dict) and chance(self.rng, 70):
                text += "- " + re.sub(r"\A(?:\s*#.*)*\s*", "", self.block(child, indent + 2))
            else:
                text += "- " + self.flow(child, indent, False) + self.comment()
        return text

    def file(self, data):
        rng = self.rng
        body = self.flow(data, 0, True) if chance(rng, 15) else self.block(data, 0).lstrip("\n")
        text = (
            rng.choice(["", "", "# head\n\n", "# head\n---\n"])
            + body
            + self.comment("\n")
            + rng.choice(["\n", "\n", ""])
        )
        return rng.choice(["", "", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))


def notes(text):
    """The generated comments, found without the product's help."""
    return sorted(re.findall(r"# (?:note\d+ [^\r\n]*|head)", text))
