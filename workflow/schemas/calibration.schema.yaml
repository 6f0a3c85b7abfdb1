type: object
additionalProperties: false
required: [settings]
properties:
  images: {type: integer, minimum: 1, default: 8}
  settings:
    type: object
    additionalProperties: false
    properties:
      nlsc:
        type: object
        additionalProperties: false
        required: [radius]
        properties:
          radius: &values
            {type: array, items: {type: integer, minimum: 1}, minItems: 1, uniqueItems: true}
      roth-black:
        type: object
        additionalProperties: false
        required: [steps]
        properties:
          steps: *values
