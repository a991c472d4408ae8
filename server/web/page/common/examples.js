/** The examples that the daemon carries. */
import { request } from "./api.js";

export async function exampleFiles() {
  const names = (await (await request("examples/index.txt")).text()).split(" ");
  return Promise.all(
    names.map(async (name) => new File([await (await request(`examples/${name}`)).blob()], name)),
  );
}
