"""What the kinds of node in each grammar mean to us. A comma or bracket that is not listed here matters."""

from dataclasses import dataclass


def kinds(names: str) -> frozenset[str]:
    return frozenset(names.split())


COMMENTS = kinds("comment line_comment block_comment html_comment hash_bang_line")
# Every character in these counts.
VERBATIM = kinds("""
    string template_string template_literal_type regex string_literal raw_string_literal interpreted_string_literal
    char_literal character_literal rune_literal verbatim_string_literal interpolated_string_expression system_lib_string
    preproc_arg heredoc_body string_array symbol_array delimited_symbol subshell uninterpreted format_specifier
""")
# Their children are statements or members.
BLOCKS = kinds("""
    module program source_file translation_unit compilation_unit block statement_block compound_statement class_body
    interface_body enum_body enum_body_declarations constructor_body switch_body switch_block match_block then else
    declaration_list field_declaration_list enum_variant_list enumerator_list import_spec_list body_statement
""")
# These start a statement wherever they are.
STATEMENTS = kinds("""
    decorator function_definition class_definition lexical_declaration local_variable_declaration short_var_declaration
    const_spec var_spec method_elem const_declaration var_declaration expression_case default_case type_case
""")
IMPORTS = kinds("""
    import_statement import_from_statement future_import_statement import_declaration import_spec use_declaration
    using_directive preproc_include
""")
DEFINITIONS = kinds("""
    function_definition class_definition function_declaration generator_function_declaration class_declaration
    abstract_class_declaration method_definition interface_declaration type_alias_declaration enum_declaration
    method_declaration type_declaration function_item struct_item enum_item union_item trait_item impl_item mod_item
    type_item const_item static_item constructor_declaration record_declaration struct_declaration property_declaration
    namespace_declaration namespace_definition class_specifier struct_specifier enum_specifier type_definition
    method singleton_method class module
""")
CLASSES = kinds("""
    class_definition class_declaration abstract_class_declaration impl_item trait_item record_declaration
    struct_declaration class_specifier struct_specifier class module
""")
NAMESPACES = kinds("mod_item namespace_declaration namespace_definition")
# They define a name too, but their order matters.
VARIABLES = kinds(
    "assignment lexical_declaration variable_declaration const_declaration var_declaration macro_definition"
)
WRAPPERS = kinds("decorated_definition export_statement template_declaration expression_statement")
ATTRIBUTES = kinds("attribute_item decorator")  # siblings of what they apply to


@dataclass(frozen=True)
class Grammar:
    lists: frozenset[str] = frozenset()  # a comma after their last item is optional
    tuples: frozenset[str] = frozenset()  # likewise, if they have several items
    loose: frozenset[str] = frozenset()  # brackets around a child are optional, if the tree stays the same
    separators: frozenset[str] = frozenset()  # a semicolon among their children is optional


_JAVASCRIPT = Grammar(
    lists=kinds("""
        arguments formal_parameters array object array_pattern object_pattern named_imports export_clause enum_body
        type_parameters type_arguments tuple_type
    """),
    loose=kinds("""
        return_statement throw_statement variable_declarator assignment_expression augmented_assignment_expression
        arguments array pair arrow_function ternary_expression binary_expression jsx_expression spread_element
    """),
    separators=kinds("""
        expression_statement lexical_declaration variable_declaration return_statement throw_statement break_statement
        continue_statement do_statement debugger_statement import_statement export_statement class_body interface_body
        object_type type_alias_declaration function_signature
    """),
)
_C = Grammar(lists=kinds("initializer_list enumerator_list"))  # brackets matter to macros

GRAMMARS = {
    "python": Grammar(
        lists=kinds("""
            argument_list parameters list set dictionary list_pattern dict_pattern import_from_statement
            future_import_statement
        """),
        tuples=kinds("tuple tuple_pattern expression_list pattern_list subscript type_parameter with_clause"),
        loose=kinds("""
            return_statement assignment augmented_assignment expression_statement assert_statement raise_statement
            if_statement elif_clause while_statement for_statement with_item as_pattern argument_list keyword_argument
            default_parameter typed_default_parameter pair list set tuple expression_list subscript slice lambda yield
            boolean_operator not_operator comparison_operator binary_operator conditional_expression if_clause type
            for_in_clause list_comprehension generator_expression set_comprehension attribute except_clause
        """),
        separators=kinds("module block"),
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": Grammar(
        lists=kinds("argument_list parameter_list literal_value type_arguments type_parameter_list"),
        loose=kinds("if_statement for_statement expression_switch_statement expression_list argument_list"),
        separators=kinds("source_file statement_list field_declaration_list import_spec_list"),
    ),
    "rust": Grammar(
        lists=kinds("""
            arguments parameters array_expression field_initializer_list field_declaration_list enum_variant_list
            ordered_field_declaration_list use_list type_arguments type_parameters struct_pattern tuple_struct_pattern
            slice_pattern where_clause match_arm
        """),
        tuples=kinds("tuple_expression tuple_pattern tuple_type"),
        loose=kinds("let_declaration arguments return_expression if_expression while_expression"),
    ),
    "java": Grammar(
        lists=kinds("array_initializer element_value_array_initializer enum_body"),
        loose=kinds("return_statement variable_declarator argument_list"),
    ),
    "csharp": Grammar(
        lists=kinds("initializer_expression enum_member_declaration_list switch_expression collection_expression"),
        loose=kinds("return_statement variable_declarator"),
    ),
    "c": _C,
    "cpp": _C,
    "ruby": Grammar(lists=kinds("array hash argument_list")),
    "json": Grammar(),
}
