# config/README.md explains each key. The other files here are the sections of their names.
type: object
additionalProperties: false
required: [images]
properties:
  name: {type: string}
  study: {enum: [paper, chapter, priors, leaderboard]}
  download: {type: boolean, default: true}
  images:
    type: object
    additionalProperties: false
    required: [test]
    properties:
      train: {$ref: "#/$defs/photographs", default: {source: bsds300}}
      test: {$ref: "#/$defs/photographs"}
  patches:
    type: object
    additionalProperties: false
    properties:
      count: {type: integer, minimum: 1, default: 1000}
      size: {type: integer, minimum: 8, default: 48}
      seed: {type: integer, minimum: 0, default: 0}
  models:
    type: object
    additionalProperties: {$ref: "#/$defs/model"}
    default: {}
  denoising:
    type: object
    additionalProperties: false
    default: {methods: []}
    required: [methods]
    properties:
      protocols:
        type: array
        items: {enum: [8bit, float]}
        minItems: 1
        uniqueItems: true
        default: [8bit]
      sigmas: {$ref: "#/$defs/sigmas", default: [25]}
      quality: {$ref: "#/$defs/quality", default: standard}
      batch: {type: integer, minimum: 1, default: 4}
      methods:
        type: array
        minItems: 1
        items:
          type: [string, object]
          additionalProperties: false
          required: [use]
          properties:
            name: {type: string, minLength: 1}
            use: {type: string}
            quality: {$ref: "#/$defs/quality"}
$defs:
  # `quality` joins these, from the library's table.
  sigma: {type: number, exclusiveMinimum: 0, maximum: 255}
  sigmas: {type: array, items: {$ref: "#/$defs/sigma"}, minItems: 1, uniqueItems: true}
  subset:
    type: [integer, array]
    minimum: 1
    minItems: 1
    items: {type: [string, integer]}
  photographs:
    type: object
    additionalProperties: false
    required: [source]
    properties:
      source: {type: string, minLength: 1}
      only: {$ref: "#/$defs/subset"}
      crop: {type: integer, minimum: 16}
      data_range: {type: number, exclusiveMinimum: 0}
  # The fields of mrf.learning.Settings join these properties.
  model:
    type: object
    additionalProperties: false
    properties:
      filters_from: {type: string}
      patches: {type: integer, minimum: 1}
