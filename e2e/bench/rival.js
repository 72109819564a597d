// What one would use in a browser without hostcheck. It checks less, and locates nothing.
import { decode } from "@msgpack/msgpack";
import Ajv from "ajv/dist/2020.js";

export function compile(schema) {
  const validate = new Ajv({ strict: false }).compile({ ...schema, $ref: "#/$defs/InvokeResponse" });
  return (buffer) => validate(decode(buffer));
}
