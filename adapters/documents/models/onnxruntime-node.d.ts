// Version 1.17.0 was published without its declarations. It exports what its own dependency declares.
declare module "onnxruntime-node" {
  export * as default from "onnxruntime-common";
}
