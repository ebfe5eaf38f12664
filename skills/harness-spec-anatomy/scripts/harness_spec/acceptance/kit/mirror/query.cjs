// Reads the query of one request: its filters, order and limit. Cuts a list into pages.
"use strict";
const { MirrorError, invalid, unsupported } = require("./errors.cjs");
const { DAY, formatTimestamp, parseTimestamp } = require("./formats.cjs");

const DEFAULT_LIMIT = 25;
const MAX_LIMIT = 100;
const SEARCH_WINDOW = 60n * DAY;
const OPERATORS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  gt: (a, b) => a > b,
  gte: (a, b) => a >= b,
  lt: (a, b) => a < b,
  lte: (a, b) => a <= b,
};

/** A column is a filter's name, the record's field that it tests, and the parser that makes both comparable. */
const column = (name, field, parse) => ({ name, field, parse, of: (record) => parse(String(record[field])) });
const timeColumn = (field) => column("timestamp", field, parseTimestamp);

class Query {
  /** With `empty`, every list is empty. */
  constructor(url, { now, empty }) {
    this.path = url.pathname;
    this.params = new URLSearchParams([...url.searchParams].map(([name, value]) => [name.toLowerCase(), value]));
    this.now = now;
    this.empty = empty;
  }

  /** Refuses a parameter that the route does not take, or that only the real mirror node takes. */
  allow(names, realOnly) {
    for (const name of this.params.keys()) {
      if (realOnly.includes(name)) throw unsupported(`the parameter ${name} here`);
      if (!names.includes(name)) throw new MirrorError(400, `Unknown query parameter: ${name}`);
    }
  }

  /** Returns the parameter's last value in lower case, which must be one of `choices`. */
  choice(name, choices) {
    const value = this.params.getAll(name).at(-1)?.toLowerCase();
    if (value !== undefined && !choices.includes(value)) throw invalid(name);
    return value;
  }

  limit() {
    const text = this.params.getAll("limit").at(-1) ?? String(DEFAULT_LIMIT);
    if (!/^\d+$/.test(text) || Number(text) === 0) throw invalid("limit");
    return Math.min(Number(text), MAX_LIMIT);
  }

  conditions({ name, parse }) {
    return this.params.getAll(name).map((text) => {
      const [, operator = "eq", operand] = /^(?:(eq|ne|gte?|lte?):)?(.*)$/is.exec(text);
      const value = parse(operand);
      if (value === undefined) throw invalid(name);
      return { operator: operator.toLowerCase(), value };
    });
  }

  /** Returns a test for the column's values. Several `eq` conditions are alternatives, and all others must hold. */
  matcher(column) {
    const conditions = this.conditions(column);
    const equals = conditions.filter(({ operator }) => operator === "eq");
    const others = conditions.filter(({ operator }) => operator !== "eq");
    return (actual) => {
      const holds = ({ operator, value }) => OPERATORS[operator](actual, value);
      return others.every(holds) && (equals.length === 0 || equals.some(holds));
    };
  }

  filter(records, ...columns) {
    const tests = columns.map((column) => [column, this.matcher(column)]);
    return records.filter((record) => tests.every(([column, matches]) => matches(column.of(record))));
  }

  /** Returns the earliest and latest time that the `timestamp` filters allow. An open end is undefined. */
  timeRange() {
    const range = {};
    for (const { operator, value } of this.conditions(timeColumn())) {
      if (["eq", "gt", "gte"].includes(operator)) range.from = value;
      if (["eq", "lt", "lte"].includes(operator)) range.to = value;
    }
    return range;
  }

  /** Returns the request's path with one more bound for each of `bounds`, in place of those on the same side. */
  link(bounds) {
    let params = [...this.params];
    for (const [name, operator, value] of bounds) {
      params = params.filter(([key, text]) => key !== name || !text.startsWith(operator.slice(0, 2)));
      params.push([name, `${operator}:${value}`]);
    }
    const encode = (text) => encodeURIComponent(text).replaceAll("%3A", ":");
    return `${this.path}?${params.map(([name, text]) => `${name}=${encode(text)}`).join("&")}`;
  }

  /**
   * Returns `{ rows, links }` for the records that pass the filters on `key`, sorted by it. `subkey` sorts records that
   * share a key. As on the real mirror node, a full page always has a `next`, even if nothing follows.
   */
  page(records, { key, subkey, order, windowed = false }) {
    const descending = (this.choice("order", ["asc", "desc"]) ?? order) === "desc";
    const limit = this.limit();
    const compare = (a, b) => Number(key.of(a) - key.of(b)) || (subkey ? Number(subkey.of(a) - subkey.of(b)) : 0);
    const matching = this.#filterByKeys(this.empty ? [] : records, key, subkey).sort(compare);
    if (descending) matching.reverse();
    const window = windowed ? this.#window(matching, key, descending) : { rows: matching, next: null };
    const rows = window.rows.slice(0, limit);
    if (rows.length < limit) return { rows, links: { next: window.next } };

    const last = rows.at(-1);
    const beyond = descending ? "lt" : "gt";
    const bounds = [[key.name, subkey ? `${beyond}e` : beyond, last[key.field]]];
    if (subkey) bounds.push([subkey.name, beyond, last[subkey.field]]);
    return { rows, links: { next: this.link(bounds) } };
  }

  /** A bound on `subkey` holds only at the key's own bound. That is how `next` continues inside one key. */
  #filterByKeys(records, key, subkey) {
    const matching = this.filter(records, key);
    if (!subkey) return matching;
    const keyConditions = this.conditions(key);
    const conditions = this.conditions(subkey);
    if (conditions.length > 0 && keyConditions.length === 0) {
      throw new MirrorError(400, `Cannot search by ${subkey.name} without a ${key.name} parameter filter`);
    }
    return matching.filter((record) =>
      conditions.every(({ operator, value }) => {
        const edge = keyConditions.find((condition) => condition.operator === `${operator.slice(0, 2)}e`);
        return (edge && key.of(record) !== edge.value) || OPERATORS[operator](subkey.of(record), value);
      }),
    );
  }

  /** Keeps the 60 days that one request covers. If more records lie beyond them, `next` leads on. */
  #window(sorted, key, descending) {
    const { from, to = this.now } = this.timeRange();
    if (!descending && from !== undefined) {
      const end = from + SEARCH_WINDOW;
      const rows = sorted.filter((record) => key.of(record) <= end);
      return { rows, next: rows.length < sorted.length ? this.link([[key.name, "gt", formatTimestamp(end)]]) : null };
    }
    const start = (to < this.now ? to : this.now) - SEARCH_WINDOW;
    const rows = sorted.filter((record) => key.of(record) >= start);
    const hasMore = descending && rows.length < sorted.length;
    return { rows, next: hasMore ? this.link([[key.name, "lt", formatTimestamp(start)]]) : null };
  }
}

module.exports = { Query, column, timeColumn };
