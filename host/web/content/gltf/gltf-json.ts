/** As much of a glTF file's JSON as the page reads or edits itself. The host has checked it. */
export interface GltfJson {
  extensionsUsed?: string[];
  scene?: number;
  scenes?: { nodes?: number[] }[];
  nodes?: NodeJson[];
  meshes?: MeshJson[];
  skins?: { joints: number[] }[];
  animations?: AnimationJson[];
  accessors?: AccessorJson[];
  bufferViews?: { byteLength: number; byteStride?: number }[];
  buffers?: { uri?: string }[];
  images?: { uri?: string; bufferView?: number }[];
  textures?: { source?: number; extensions?: Record<string, { source?: number } | undefined> }[];
}

export interface NodeJson {
  name?: string;
  children?: number[];
  mesh?: number | undefined;
  skin?: number | undefined;
  weights?: number[] | undefined;
  camera?: number;
  matrix?: number[];
  translation?: number[];
  rotation?: number[];
  scale?: number[];
  extras?: unknown;
  extensions?: {
    EXT_mesh_gpu_instancing?: { attributes: Record<string, number> } | undefined;
    KHR_node_visibility?: { visible?: unknown };
    KHR_lights_punctual?: unknown;
  };
}

export interface MeshJson {
  primitives: { attributes: Record<string, number>; mode?: number; targets?: Record<string, number>[] }[];
  weights?: number[] | undefined;
}

interface AnimationJson {
  name?: unknown;
  samplers?: { input: number }[];
  channels?: {
    target: { node?: number; path?: string; extensions?: { KHR_animation_pointer?: { pointer?: string } } };
  }[];
}

export interface AccessorJson {
  type: "SCALAR" | "VEC2" | "VEC3" | "VEC4" | "MAT2" | "MAT3" | "MAT4";
  componentType: 5120 | 5121 | 5122 | 5123 | 5125 | 5126;
  count: number;
  normalized?: boolean;
  bufferView?: number;
  byteOffset?: number;
  min?: number[];
  max?: number[];
  sparse?: {
    count: number;
    indices: { bufferView: number; byteOffset?: number; componentType: 5121 | 5123 | 5125 };
    values: { bufferView: number; byteOffset?: number };
  };
}
