type: object
additionalProperties: false
required: [best]
properties:
  best: {$ref: "#/$defs/model"}
  candidates:
    type: object
    default: {}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [set]
      properties:
        from: {type: string}
        set: {$ref: "#/$defs/model"}
  held_back:
    type: object
    additionalProperties: false
    default: {}
    properties:
      every: {type: integer, minimum: 2, default: 8}
      size: {type: integer, minimum: 16, default: 96}
  beside: {type: array, items: {type: string}, uniqueItems: true, default: [bm3d]}
  sigmas: {$ref: "#/$defs/sigmas", default: [15, 25, 50]}
  quality: {$ref: "#/$defs/quality", default: standard}
