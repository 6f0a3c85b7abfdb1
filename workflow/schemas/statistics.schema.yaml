description: How the models' samples are compared with natural patches. See docs/statistics.md.
type: object
additionalProperties: false
default: {}
properties:
  patches:
    description: Natural patches in each set that samples are compared with.
    type: integer
    minimum: 1
    maximum: 200000
    default: 10000
  size:
    description: The side of a natural patch and of a sample, in pixels.
    type: integer
    minimum: 16
    maximum: 256
    default: 48
  seed:
    type: integer
    minimum: 0
    default: 0
  models:
    description: Shipped, published or saved models to sample, beside those that the run trains.
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  groups:
    description: How many groups of chains to run, for all models or for those that need other than 2.
    type: [integer, object]
    minimum: 1
    maximum: 1000
    additionalProperties: {type: integer, minimum: 1, maximum: 1000}
    default: {}
  toroidal:
    description: The chains of a model that was trained on a torus.
    type: object
    additionalProperties: false
    default: {}
    properties:
      chains: {type: integer, minimum: 2, default: 16}
      burn_in: {description: Sweeps before the first draw., type: integer, minimum: 1, default: 3000}
      draws: {description: Samples kept from each chain., type: integer, minimum: 4, default: 110}
      spacing: {description: Sweeps between draws., type: integer, minimum: 1, default: 200}
  fixed:
    description: The chains of a model that was trained with fixed borders.
    type: object
    additionalProperties: false
    default: {}
    properties:
      chains: {type: integer, minimum: 2, default: 256}
      burn_in: {description: Sweeps before the first draw., type: integer, minimum: 1, default: 500}
      draws: {description: Samples kept from each chain., type: integer, minimum: 4, default: 10}
      spacing: {description: Sweeps between draws., type: integer, minimum: 1, default: 50}
      discard: {description: Pixels dropped at each edge of a sample., type: integer, minimum: 0, default: 10}
