import protobuf from "protobufjs";

/** The fields of onnx.proto that an encoder needs, under their published numbers. */
const schema = `
  syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated OperatorSet opsets = 8; }
  message OperatorSet { optional string domain = 1; optional int64 version = 2; }
  message Graph {
    repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
    repeated Value inputs = 11; repeated Value outputs = 12;
  }
  message Node {
    repeated string inputs = 1; repeated string outputs = 2; optional string operator = 4;
    repeated Attribute attributes = 5; optional string domain = 7;
  }
  message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional int32 type = 20; }
  message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes raw = 9; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 element = 1; }`;

const ELEMENT = { float32: 1, int8: 3, int32: 6 } as const;
const ATTRIBUTE = { float: 1, integer: 2 } as const;

type Element = keyof typeof ELEMENT;

/** Collects a graph. Each method returns the name of the value that it made. */
export class OnnxWriter {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];

  input(name: string, element: Element): string {
    this.#inputs.push(typedValue(name, element));
    return name;
  }

  constant(values: Float32Array | Int8Array | Int32Array, dims = [values.length]): string {
    const name = `c${this.#constants.length}`;
    const type = ELEMENT[values instanceof Int8Array ? "int8" : values instanceof Int32Array ? "int32" : "float32"];
    this.#constants.push({ name, dims, type, raw: Buffer.from(values.buffer, values.byteOffset, values.byteLength) });
    return name;
  }

  /** `operator` may start with a domain. Further outputs have the first one's name, and `:1`, `:2`. */
  node(operator: string, inputs: string[], attributes: Record<string, number> = {}, outputCount = 1): string {
    const name = `n${this.#nodes.length}`;
    const dot = operator.lastIndexOf(".");
    this.#nodes.push({
      operator: operator.slice(dot + 1),
      domain: operator.slice(0, Math.max(0, dot)),
      inputs,
      outputs: Array.from({ length: outputCount }, (_, index) => (index ? `${name}:${index}` : name)),
      attributes: Object.entries(attributes).map(([key, value]) =>
        Number.isInteger(value)
          ? { name: key, type: ATTRIBUTE.integer, i: value }
          : { name: key, type: ATTRIBUTE.float, f: value },
      ),
    });
    return name;
  }

  finish(outputName: string, value: string): Uint8Array {
    const graph = {
      name: "encoder",
      nodes: [...this.#nodes, { operator: "Identity", inputs: [value], outputs: [outputName] }],
      constants: this.#constants,
      inputs: this.#inputs,
      outputs: [typedValue(outputName, "float32")],
    };
    const opsets = [
      { domain: "", version: 17 },
      { domain: "com.microsoft", version: 1 },
    ];
    return protobuf.parse(schema).root.lookupType("Model").encode({ irVersion: 8, opsets, graph }).finish();
  }
}

const typedValue = (name: string, element: Element) => ({ name, type: { tensor: { element: ELEMENT[element] } } });
