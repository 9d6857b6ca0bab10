// The API's reference, drawn from its OpenAPI description, with a form to try each call.

import { byId, element } from "./dom.js";
import { showError } from "./notice.js";
import { requestJson, send } from "./server.js";

const prose = (text) =>
  element("p", {}, ...text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part)));

function table(rows) {
  const row = ([name, ...cells]) =>
    element("tr", {}, element("th", {}, element("code", {}, name)), ...cells.map((cell) => element("td", {}, cell)));
  return element("table", {}, ...rows.map(row));
}

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum) return schema.enum.join(", ");
  if (schema.const) return schema.const;
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if ("minimum" in schema) return `${schema.type} from ${schema.minimum}${"maximum" in schema ? ` to ${schema.maximum}` : ""}`;
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? {})}`;
  return [schema.type ?? "values"].flat().join(" or ");
}

function inputFor(name, schema, required) {
  const input = element("input", { name, "aria-label": name, type: schema.format === "binary" ? "file" : "text" });
  return Object.assign(input, { required });
}

function operationCard(path, verb, { description, parameters = [], requestBody, responses }) {
  const files = Object.entries(requestBody?.content["multipart/form-data"].schema.properties ?? {});
  const fields = [
    ...files.map(([name, schema]) => [name, schema.description, inputFor(name, schema, true)]),
    ...parameters.map(({ name, description, schema }) => [name, description, inputFor(name, schema, false)]),
  ];
  const answer = element("pre", { hidden: "", tabindex: 0 });
  const form = element("form", {}, table(fields), element("button", { class: "primary" }, "Send"), answer);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const body = new FormData(form);
    for (const [name, value] of [...body]) if (value === "") body.delete(name);
    send(`.${path}`, verb === "get" ? {} : { method: verb, body })
      .then(async (response) => {
        answer.textContent = `${response.status}\n${JSON.stringify(await response.json(), null, 2)}`;
        answer.hidden = false;
      })
      .catch(showError);
  });
  return element(
    "section",
    { class: "card" },
    element("h2", {}, element("span", { class: "chip" }, verb.toUpperCase()), " ", element("code", {}, path)),
    prose(description),
    form,
    element("h3", {}, "Answers"),
    table(Object.entries(responses).map(([status, { description }]) => [status, description])),
  );
}

function schemaCard([name, { description = "", properties }]) {
  const rows = Object.entries(properties).map(([field, schema]) => [field, prose(schema.description), typeOf(schema)]);
  return element("section", { class: "card" }, element("h2", {}, name), prose(description), table(rows));
}

async function start() {
  const { info, paths, components } = await requestJson("openapi.json");
  byId("docs").append(
    element("h1", {}, `HTTP API ${info.version}`),
    element("p", {}, info.description),
    ...Object.entries(paths).flatMap(([path, verbs]) =>
      Object.entries(verbs).map(([verb, operation]) => operationCard(path, verb, operation)),
    ),
    element("h1", {}, "Objects"),
    ...Object.entries(components.schemas).map(schemaCard),
  );
}

start().catch(showError);
