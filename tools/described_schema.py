"""JSON Schemas in which a field's docstring is its description.

pydantic can do that as it defines a model, but then parses the source in every process of every run.
"""

import ast
import inspect
import itertools
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema


class DescribedSchema(GenerateJsonSchema):
    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        described, model = super().model_schema(schema), schema["cls"]
        for name, text in dict(_docstrings(model)).items():
            if text and (field := model.model_fields.get(name)):
                described["properties"][field.alias or name]["description"] = text
        return described


def _docstrings(model: type[BaseModel]) -> Iterator[tuple[str, str]]:
    """Of its bases' fields, and then of its own. Empty for a field that has none."""
    for each in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(each))).body
        assert isinstance(definition, ast.ClassDef)
        for field, following in itertools.pairwise([*definition.body, None]):
            if isinstance(field, ast.AnnAssign):
                text = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
                yield ast.unparse(field.target), inspect.cleandoc(text)
