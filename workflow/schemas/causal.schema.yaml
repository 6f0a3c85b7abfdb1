# The MCGSM on whole images. config/README.md describes each key.
type: object
additionalProperties: false
required: [models]
properties:
  seed: {type: integer, minimum: 0, default: 0}
  models:
    type: object
    required: [mcgsm]
    properties:
      # Inpainting takes a single scale.
      mcgsm:
        type: object
        additionalProperties: false
        properties: &settings
          reach: {type: integer, minimum: 1, maximum: 8}
          components: {type: integer, minimum: 1, maximum: 256}
          scales: {type: integer, minimum: 1, maximum: 32}
          features: {type: integer, minimum: 1, maximum: 256}
          pixels: {type: integer, minimum: 1000, maximum: 4000000}
          epochs: {type: integer, minimum: 0, maximum: 10000}
          iterations: {type: integer, minimum: 0}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        <<: *settings
        levels: &levels {type: integer, minimum: 0, maximum: 3}
  samples:
    type: object
    additionalProperties: false
    default: {}
    properties:
      count: {type: integer, minimum: 1, maximum: 32, default: 16}
      size: {type: integer, minimum: 16, maximum: 1024, default: 768}
      margin: {type: integer, minimum: 0, maximum: 256, default: 192}
  inpainting:
    type: object
    additionalProperties: false
    default: {}
    properties:
      size: {type: integer, minimum: 16, maximum: 512, default: 128}
      iterations: {type: integer, minimum: 1, default: 300}
  textures:
    type: object
    additionalProperties: false
    default: {}
    properties:
      <<: *settings
      levels: *levels
      size: {type: integer, minimum: 16, maximum: 256, default: 128}
