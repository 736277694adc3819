/* Two parts of Windows 10 that Wine 8 lacks. No installer holds this. */
#include <windows.h>
#include <ntsecapi.h>

/* Rust's standard library imports this from bcryptprimitives.dll. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }

/* Qt aborts unless WinRT's UISettings gives it an accent colour. A COM object is a pointer to a table of methods:
   IUnknown's three, IInspectable's three, which Qt never calls, and then the interface's own. */
static HRESULT WINAPI query_interface(void *self, REFIID id, void **out) { *out = self; return S_OK; }
static ULONG WINAPI count_references(void *self) { return 1; }

static HRESULT WINAPI get_color_value(void *self, int kind, BYTE *argb) {
    memcpy(argb, "\xff\x00\x78\xd7", 4);
    return S_OK;
}
static void *settings_methods[] = {query_interface, count_references, count_references, 0, 0, 0, get_color_value};
static void *settings = settings_methods;

static HRESULT WINAPI activate_instance(void *self, void **out) { *out = &settings; return S_OK; }
static void *factory_methods[] = {query_interface, count_references, count_references, 0, 0, 0, activate_instance};
static void *factory = factory_methods;

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(void *name, void **out) { *out = &factory; return S_OK; }
