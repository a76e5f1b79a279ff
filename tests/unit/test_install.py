"""What is changed in manifests on their way into a cluster."""

from conformance.providers.install import drop_descriptions


def test_crd_loses_its_descriptions_and_nothing_else():
    def crd(**text):
        field = {"type": "object", "default": {"description": "a value"}, **text}
        fields = {"description": field, "list": {"items": dict(field)}, "map": {"additionalProperties": dict(field)}}
        schema = {"properties": fields, "additionalProperties": True, **text}
        return {"spec": {"versions": [{"name": "bare"}, {"schema": {"openAPIV3Schema": schema}}]}}

    described = crd(description="words")
    drop_descriptions(described)
    assert described == crd()
