type: object
additionalProperties: false
required: [grid]
properties:
  grid:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [datasets, tasks]
      properties:
        datasets: &names {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
        tasks: *names
        methods: &methods
          type: array
          minItems: 1
          items:
            type: [string, object]
            additionalProperties: false
            properties:
              name: {type: string, minLength: 1}
              use: {type: string}
              quality: {$ref: "#/$defs/quality"}
              tune: {type: boolean}
              outputs: {type: string, minLength: 1}
  methods: {<<: *methods, default: [mrf, peers]}
  datasets:
    type: object
    default: {}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [source]
      properties:
        source: {type: string, minLength: 1}
        only: {$ref: "#/$defs/subset"}
        crop: {type: integer, minimum: 16}
        colour: {type: boolean}
        data_range: {type: number, exclusiveMinimum: 0}
        kernel: {type: string, minLength: 1}
        tuned_on: {type: string}
  tasks:
    type: object
    default: {}
    additionalProperties:
      type: object
      additionalProperties: false
      minProperties: 1
      properties:
        kernel: {type: string, minLength: 1}
        periodic: {type: boolean}
        factor: {type: integer, minimum: 2, maximum: 8}
        pattern: {enum: [RGGB, BGGR, GRBG, GBRG]}
        gain: {type: number, exclusiveMinimum: 0, maximum: 255}
        sigma: {$ref: "#/$defs/sigma"}
        correlation: {type: number, exclusiveMinimum: 0, maximum: 0.9}
        missing:
          anyOf: [{const: strokes}, {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}]
        rounded: {type: boolean}
        border: {type: integer, minimum: 0}
  tuning:
    type: object
    additionalProperties: false
    default: {}
    properties:
      images: {type: integer, minimum: 1, default: 8}
      crop: {type: integer, minimum: 16, default: 128}
  batch: {type: integer, minimum: 1, default: 12}
