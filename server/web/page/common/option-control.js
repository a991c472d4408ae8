/** A control for one option, chosen by its schema. An empty value leaves the option out. */
import { element, segmented } from "./dom.js";
import { formatName } from "./format.js";

/** @import { Parameter } from "./types.js" */

/** @typedef {{element: HTMLElement, show: (value: string) => void}} Control */
/** @typedef {(value: string, isSliding?: boolean) => void} OnChange */

/** @type {Record<string, string | undefined>} */
const LABELS = { ao: "Occlusion", fov: "Field of view", up: "Up axis" };

/** @type {Record<string, string | undefined>} Offered for options that take other text too. */
const SUGGESTIONS = {
  up: "x y z -x -y -z",
  material: "brass bronze chrome copper gold silver emerald jade obsidian pearl ruby turquoise",
};

/** @type {(label: string, choices: string[], onChange: OnChange) => Control} */
function choiceControl(label, choices, onChange) {
  const select = element(
    "select",
    { ariaLabel: label, onchange: () => onChange(select.value) },
    new Option("Default", ""),
    ...choices.map((choice) => new Option(choice, choice)),
  );
  return { element: select, show: (value) => (select.value = value) };
}

/** @type {(label: string, parameter: Parameter, onChange: OnChange) => Control} */
function textControl(label, { name, schema }, onChange) {
  const input = element("input", {
    type: "text",
    ariaLabel: label,
    placeholder: `${schema.default ?? "auto"}`,
    spellcheck: false,
    autocapitalize: "none",
    onchange: () => onChange(input.value.trim()),
  });
  const row = element("div", "inputs", input);
  const suggestions = SUGGESTIONS[name]?.split(" ").map((text) => new Option(text));
  if (suggestions) {
    row.append(element("datalist", { id: `suggestions-${name}` }, ...suggestions));
    input.setAttribute("list", `suggestions-${name}`);
  }
  let shown = "";
  return {
    element: row,
    show(value) {
      // What the user is typing stays, unless the option has really changed.
      if (value !== shown) input.value = shown = value;
    },
  };
}

/**
 * A slider or a colour well to stand before the text, where the schema allows one.
 * @type {(label: string, parameter: Parameter, onChange: OnChange) => Control | null}
 */
function companionControl(label, { schema }, onChange) {
  const input = element("input", { oninput: () => onChange(input.value.replace("#", ""), true) });
  if (schema.format === "color") {
    Object.assign(input, { type: "color", ariaLabel: `${label} picker` });
    return {
      element: input,
      show(value) {
        const digits = /^#?([\da-f]{6})/i.exec(value)?.[1];
        input.value = `#${digits ?? "808080"}`;
        input.classList.toggle("unset", !digits);
      },
    };
  }
  const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum } = schema;
  if (maximum - minimum > 180) return null;
  const step = maximum - minimum < 10 ? 0.01 : 1;
  const inset = exclusiveMinimum ? step : 0;
  const range = { min: minimum + inset, max: maximum - inset, step };
  Object.assign(input, { type: "range", ariaLabel: `${label} slider`, ...range });
  return { element: input, show: (value) => (input.value = value || `${schema.default}`) };
}

/** @type {(label: string, parameter: Parameter, onChange: OnChange) => Control} */
function bareControl(label, parameter, onChange) {
  const choices = (parameter.schema.items ?? parameter.schema).enum;
  if (choices) return choiceControl(label, choices, onChange);
  if (parameter.schema.type === "boolean") {
    /** @type {[string, string][]} A scene may set it, so "not given" is a state of its own. */
    const states = [["", "Auto"], ["true", "On"], ["false", "Off"]]; // prettier-ignore
    return segmented(label, states, onChange);
  }
  const text = textControl(label, parameter, onChange);
  const companion = companionControl(label, parameter, onChange);
  if (companion) text.element.prepend(companion.element);
  return {
    element: text.element,
    show(value) {
      text.show(value);
      companion?.show(value);
    },
  };
}

/** @type {(parameter: Parameter, onChange: OnChange) => Control} */
export function optionControl(parameter, onChange) {
  const label = LABELS[parameter.name] ?? formatName(parameter.name);
  const control = bareControl(label, parameter, onChange);
  const row = element(
    "div",
    { className: "option", title: `${parameter.name}: ${parameter.description}` },
    element("span", {}, label),
    control.element,
  );
  return {
    element: row,
    show(value) {
      control.show(value);
      row.classList.toggle("is-set", value !== "");
    },
  };
}
