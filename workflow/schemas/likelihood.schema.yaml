type: object
additionalProperties: false
properties:
  models: {type: array, items: {type: string}, minItems: 1, uniqueItems: true}
  tori:
    type: array
    minItems: 1
    default: [{side: 16, chains: 16, steps: 1000}, {side: 32, chains: 8, steps: 1500}]
    items:
      type: object
      additionalProperties: false
      required: [side, chains, steps]
      properties:
        side: {type: integer, minimum: 4, maximum: 512}
        chains: {type: integer, minimum: 2, maximum: 1024}
        steps: {type: integer, minimum: 1, maximum: 10000000}
  burn_in: {type: integer, minimum: 1, default: 2000}
  seed: {type: integer, minimum: 0, default: 0}
