/** What stands beside the viewer's picture: controls for the options, and the model's facts. */
import { element } from "../common/dom.js";
import { formatCount, formatNumber, pictureWarnings } from "../common/format.js";
import { optionControl } from "../common/option-control.js";
import { warningNotice } from "../common/problem.js";

/** @import { Parameter, StoredModel } from "../common/types.js" */

/** Any option that is not named here or below appears under "More options". */
const GROUPS = {
  Camera: "view projection fov up",
  Look: "style shading material color background ao shadow grid",
  Picture: "width height samples format pass",
};

/** These give something other than one picture, or were settled when the model was stored. */
const LEFT_OUT = "views layout columns frame_rate size entry input_format priority".split(" ");

/**
 * @param {string} title
 * @param {boolean} open
 * @param {Node[]} content
 */
function section(title, open, ...content) {
  return element("details", { open }, element("summary", {}, title), ...content);
}

/**
 * @param {Map<string, Parameter>} parameters
 * @param {(name: string, value: string, isSliding?: boolean) => void} onChange
 */
export function optionSections(parameters, onChange) {
  const controls = new Map(
    [...parameters]
      .filter(([name]) => !LEFT_OUT.includes(name))
      .map(([name, parameter]) => [name, optionControl(parameter, onChange.bind(null, name))]),
  );
  /** @param {string[]} names */
  const rows = (names) => names.flatMap((name) => controls.get(name)?.element ?? []);
  const grouped = Object.values(GROUPS).join(" ").split(" ");
  const others = [...controls.keys()].filter((name) => !grouped.includes(name));
  return {
    elements: [
      ...Object.entries(GROUPS).map(([title, names]) =>
        section(title, true, ...rows(names.split(" "))),
      ),
      section("More options", false, ...rows(others)),
    ],
    /** @param {URLSearchParams} options */
    show(options) {
      for (const [name, control] of controls) control.show(options.get(name) ?? "");
    },
  };
}

/** @param {StoredModel} model */
export function factsSection(model) {
  const { format, size, unit, volume, vertices, objects, warnings } = model;
  const facts = {
    Format: format,
    Size: size && `${size.map((side) => formatNumber(side, 4)).join(" × ")} ${unit ?? ""}`,
    Volume: volume !== null && `${formatNumber(volume, 4)} ${unit ? `${unit}³` : ""}`,
    Vertices: formatCount(vertices),
    Objects: formatCount(objects),
  };
  const rows = Object.entries(facts).flatMap(([term, value]) =>
    value ? [element("dt", {}, term), element("dd", {}, value)] : [],
  );
  return section(
    "Model",
    pictureWarnings(model).length > 0,
    ...warnings.map(({ detail }) => warningNotice(detail)),
    element("dl", "facts", ...rows),
  );
}
