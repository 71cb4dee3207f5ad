"""The one table of rules that declarations, statements and expressions all add to."""

from ..reader import Rules

rules = Rules(
    leaves={
        *("identifier", "field_identifier", "qualified_identifier", "template_function", "type_descriptor"),
        *("number_literal", "string_literal", "raw_string_literal", "char_literal"),
        # What these hold is never run and defines nothing.
        *("parameter_list", "template_instantiation", "requires_clause", "decltype"),
    }
)
