# The assembler includes this file, which the compiler does not know.
$(BUILD)/objects/protocol/openapi.o: protocol/openapi_base.json
