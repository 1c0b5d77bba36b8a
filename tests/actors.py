from review_lsp.core.actors import Actor

PERSON = Actor("person", "cli")
