# Also the schema of the section `controlled`.
type: object
additionalProperties: false
required: [base]
properties:
  base: {type: string}
  with_base: {type: boolean, default: true}
  control: {type: string}
  controls: {type: object, additionalProperties: {type: string}, default: {}}
  variants:
    type: object
    additionalProperties: {$ref: "#/$defs/model"}
    default: {}
  seeds:
    type: array
    items: {type: integer, minimum: 0}
    minItems: 1
    uniqueItems: true
    default: [0, 1, 2]
  images: {$ref: "#/$defs/subset"}
  quality: {$ref: "#/$defs/quality", default: standard}
  sigma: {$ref: "#/$defs/sigma", default: 25}
  batch: {type: integer, minimum: 1, default: 12}
  samples:
    type: object
    additionalProperties: false
    default: {toroidal: {}}
    properties:
      toroidal: &chains
        type: object
        additionalProperties: false
        properties:
          chains: {type: integer, minimum: 2}
          burn_in: {type: integer, minimum: 1}
          draws: {type: integer, minimum: 4}
          spacing: {type: integer, minimum: 1}
      fixed: *chains
