# Each key is a data set. docs/densities.md describes them.
type: object
additionalProperties: false
minProperties: 1
properties:
  bsds300: &photographs
    type: object
    additionalProperties: false
    required: [models]
    properties:
      size: {type: integer, minimum: 2, maximum: 32, default: 8}
      test_patches: {type: integer, minimum: 100, maximum: 4000000, default: 1000000}
      epll: {type: string}
      seed: &seed {type: integer, minimum: 0, default: 0}
      models: &models
        type: object
        minProperties: 1
        # Any other key is a keyword of the model's `fit`.
        additionalProperties:
          type: object
          properties:
            kind: {type: string}
            patches: {type: integer, minimum: 100}
            scored: {type: integer, minimum: 10}
            seed: {type: integer, minimum: 0}
      ensembles: &ensembles
        type: object
        additionalProperties: {type: array, items: {type: string}, minItems: 2, uniqueItems: true}
  photographs: *photographs
  vanhateren:
    type: object
    additionalProperties: false
    required: [models]
    properties:
      folder: {type: string, minLength: 1}
      images: {type: integer, minimum: 3, maximum: 300, default: 100}
      size: {type: integer, minimum: 2, maximum: 32, default: 16}
      test_patches: {type: integer, minimum: 100, maximum: 4000000, default: 100000}
      seed: *seed
      models: *models
      ensembles: *ensembles
