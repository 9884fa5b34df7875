/* nmsim.vpi: the functions of nmsim.h that take only numbers and text, as system functions for Icarus Verilog. */
#include <stdlib.h>
#include <string.h>

#include <nmsim.h>
#include <sv_vpi_user.h>

/* Each has the kinds of its arguments, n for a number and t for text, and then the arguments. */
#define FUNCTIONS(F)                         \
    F(open, "tn", text, n[1])                \
    F(load, "nt", n[0], text)                \
    F(save, "nt", n[0], text)                \
    F(run, "nt", n[0], text)                 \
    F(fault, "ntn", n[0], text, n[2])        \
    F(record, "nt", n[0], text)              \
    F(allow, "nt", n[0], text)               \
    F(pins, "nn", n[0], n[1])                \
    F(pins_unknown, "nnn", n[0], n[1], n[2]) \
    F(pins_period, "nn", n[0], n[1])         \
    F(finish, "nn", n[0], n[1])              \
    F(finding_count, "n", n[0])              \
    F(error_count, "n", n[0])

/* Reads the arguments of the call in progress. The caller frees the text. */
static char *take(const char *kinds, int32_t *n) {
    vpiHandle call = vpi_handle(vpiSysTfCall, NULL), arguments = vpi_iterate(vpiArgument, call), argument;
    char *text = NULL;
    size_t count = 0;
    for (; arguments && (argument = vpi_scan(arguments)); count++) {
        if (count >= strlen(kinds)) continue;
        s_vpi_value value = {.format = kinds[count] == 't' ? vpiStringVal : vpiIntVal};
        vpi_get_value(argument, &value);
        if (kinds[count] == 't') text = strdup(value.value.str);
        else n[count] = value.value.integer;
    }
    if (count != strlen(kinds)) {
        vpi_printf("nmsim: %s takes %zu arguments, not %zu\n", vpi_get_str(vpiName, call), strlen(kinds), count);
        exit(1);
    }
    return text;
}

static PLI_INT32 give(s_vpi_value result) {
    vpi_put_value(vpi_handle(vpiSysTfCall, NULL), &result, NULL, vpiNoDelay);
    return 0;
}

#define DEFINE(name, kinds, ...)                                                  \
    static PLI_INT32 call_##name(PLI_BYTE8 *unused) {                             \
        (void)unused;                                                             \
        int32_t n[3];                                                             \
        char *text = take(kinds, n);                                              \
        const int32_t result = nmsim_##name(__VA_ARGS__);                         \
        free(text);                                                               \
        return give((s_vpi_value){.format = vpiIntVal, .value.integer = result}); \
    }
FUNCTIONS(DEFINE)

static PLI_INT32 call_last_error(PLI_BYTE8 *unused) {
    (void)unused;
    return give((s_vpi_value){.format = vpiStringVal, .value.str = (char *)nmsim_last_error()});
}

#define REGISTER_AS(returns, name) \
    vpi_register_systf(&(s_vpi_systf_data){.type = vpiSysFunc, .sysfunctype = returns, .tfname = "$nmsim_" #name, .calltf = call_##name});
#define REGISTER(name, ...) REGISTER_AS(vpiIntFunc, name)

static void register_functions(void) {
    FUNCTIONS(REGISTER)
    REGISTER_AS(vpiStringFunc, last_error)
}

void (*vlog_startup_routines[])(void) = {register_functions, NULL};
