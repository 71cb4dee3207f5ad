def joins(project, files):
    """Each row as "name status", with the item that exports it."""
    rows = project.write(files).data("trace_across_languages")["ffi"]
    return {
        f"{row['name']} {row['status']}"
        + (f" {row['export']['item']}" if row["import"] and row["export"] else "")
        for row in rows
    }


WASM = """
    === core/Cargo.toml
    [package]
    name = "life-core"
    === core/src/lib.rs
    #[wasm_bindgen(js_name = "tickAll")]
    /// Documented after its attribute.
    pub fn step() {}
    #[cfg_attr(target_arch = "wasm32", wasm_bindgen)]
    pub struct Board {}
    #[wasm_bindgen]
    impl Board { pub fn new() -> Board {}
        pub fn cell_count(&self) {} }
    #[wasm_bindgen]
    pub fn spare() {}
    #[wasm_bindgen(start)]
    fn main() {}
    #[wasm_bindgen]
    extern "C" { fn alert(text: &str); }
    pub fn hidden() {}
    === web/app.ts
    import init, { tickAll as tick, Board, hidden } from "life-core"
    import * as core from "../core/pkg"
    import { spare } from "another-package"
    export function play() {
        tick()
        Board.new().cellCount()
        core.step()
    }
"""


def test_wasm_bindgen(project):
    assert joins(project, WASM) == {
        "tickAll matched step",
        "Board matched Board",
        "Board.new matched Board.new",
        "Board.cellCount matched Board.cell_count",
        "hidden no_export",
        "step no_export",
        "spare not_imported",
    }


def test_a_join_is_an_edge_of_the_graph(project):
    assert "web/app.ts:5 play calls step" in project.write(WASM).ask("get_blast_radius", symbol="step")


def test_a_namesake_in_another_crate_counts_only_if_that_is_linked_in(project):
    files = """
        === a/Cargo.toml
        package.name = "first"
        dependencies.shared = "1"
        === a/lib.rs
        #[wasm_bindgen] pub fn own() {}
        generate!(from_macro);
        === b/Cargo.toml
        package.name = "second"
        === b/lib.rs
        #[wasm_bindgen] pub fn greet() {}
        === c/Cargo.toml
        package.name = "shared"
        === c/lib.rs
        #[wasm_bindgen] pub fn common() {}
        === app.js
        import { own, greet, common, from_macro } from "./out/first.js"
    """
    assert joins(project, files) == {
        "own matched own",
        "common matched common",
        "greet no_export",
        "greet not_imported",
    }
    assert "from_macro may be exported by a macro" in project.ask("trace_across_languages")


def test_pyo3(project):
    files = """
        === src/lib.rs
        #[pyfunction]
        #[pyo3(name = "add", signature = (a, name = None))]
        fn add_py(a: i32, name: Option<i32>) {}
        #[pyclass(name = "Grid")]
        struct PyGrid {}
        #[pymodule]
        fn _fast(m: &Bound<'_, PyModule>) { m.add("VERSION", 1)?; }
        === calc/__init__.py
        from ._fast import add, VERSION, add_py
        === calc/use.py
        from calc import _fast
        from numpy._fast import theirs
        _fast.Grid()
    """
    assert joins(project, files) == {
        "add matched add_py",
        "VERSION matched _fast",
        "Grid matched PyGrid",
        "add_py no_export",
    }


def test_napi(project):
    files = """
        === addon/Cargo.toml
        package.name = "addon-rs"
        === addon/package.json
        {"name": "@acme/hash"}
        === addon/src/lib.rs
        #[napi] pub fn hash_file() {}
        #[napi(js_name = "sum")] pub fn add() {}
        === addon/cli.js
        const native = require("./index.js")
        native.sum()
        === app.ts
        import { hashFile, verify } from "@acme/hash"
    """
    assert joins(project, files) == {"hashFile matched hash_file", "sum matched add", "verify no_export"}


def test_tauri(project):
    files = """
        === src-tauri/main.rs
        #[tauri::command] fn save_note() {}
        #[tauri::command] fn load_note() {}
        === ui.ts
        import { invoke } from "@tauri-apps/api/core"
        function send(command: string) { return invoke(command) }
        invoke<string>("save_note")
        send("load_note")
        invoke("drop_note")
        invoke("plugin:fs|read")
        ipcRenderer.invoke("electron")
    """
    assert joins(project, files) == {
        "save_note matched save_note",
        "load_note matched load_note",
        "drop_note no_export",
        "read external",
    }


NATIVE = """
    === rust/Cargo.toml
    package.name = "fast"
    === rust/lib.rs
    #[unsafe(no_mangle)] pub extern "C" fn fast_sum() {}
    #[export_name = "fast_max"] pub extern "C" fn largest() {}
    === c/geo.c
    int area(void) { return 1; }
    static int secret(void) { return 1; }
    int puts(const char *text) { return 0; }
"""


def test_ctypes_and_cffi(project):
    files = """
    === loader.py
    import ctypes, os
    from cffi import FFI
    PATH = os.path.join(os.path.dirname(__file__), "libfast.so")
    fast = ctypes.CDLL(PATH)
    fast.fast_min.restype = ctypes.c_int
    ctypes.CDLL(ctypes.util.find_library("c")).puts(b"")
    ctypes.windll.user32.MessageBoxW(0)
    ending = {"win32": ".dll"}.get(sys.platform, ".so")
    geo = FFI().dlopen("./geo" + ending)
    geo.area(geo.SOME_CONSTANT)
    geo.secret()
    === app.py
    from loader import fast
    fast.fast_sum()
    """
    assert joins(project, NATIVE + files) == {
        "fast_sum matched fast_sum",
        "fast_min no_export",
        "fast_max not_imported",
        "puts external",
        "MessageBoxW external",
        "area matched area",
        "secret no_export",
    }


def test_pinvoke(project):
    files = """
    === Native.cs
    class Native {
        const string Library = "fast";
        [DllImport(Library)] static extern int FastSum();
        [LibraryImport(Library, EntryPoint = "fast_max")] static partial int Largest();
        [DllImport(Library, EntryPoint = nameof(fast_min))] static extern int fast_min();
        [DllImport("user32.dll")] static extern int MessageBox();
        [DllImport("sqlite3")] static extern int sqlite3_open();
    }
    """
    assert joins(project, NATIVE + files) == {
        "FastSum matched fast_sum",
        "fast_max matched largest",
        "fast_min no_export",
        "MessageBox external",
        "sqlite3_open external",
    }


def test_a_function_for_another_platform_is_no_finding(project):
    files = """
        === geo.c
        #ifdef _WIN32
        int on_windows(void) { return 1; }
        #else
        int elsewhere(void) { return 1; }
        #endif
        === app.py
        from ctypes import CDLL
        geo = CDLL("geo.so")
        geo.on_windows(), geo.elsewhere()
    """
    assert joins(project, files) == {"on_windows matched on_windows", "elsewhere matched elsewhere"}


def test_cgo(project):
    files = """
        === geo.h
        int area(void);
        int volume(void);
        === geo.c
        int area(void) { return 1; }
        === main.go
        package main
        // #include "geo.h"
        import "C"
        //export Tick
        func Tick() { C.area(); C.volume(); C.free(C.CString(C.int(1))) }
    """
    assert joins(project, files) == {
        "area matched area",
        "volume no_export",
        "free external",
        "Tick not_imported",
    }


def test_jna_binds_native_methods_to_plain_functions(project):
    files = """
    === Geo.java
    import com.sun.jna.Native;
    class Geo { static native int area(); }
    """
    assert "area matched area" in joins(project, NATIVE + files)


def test_jni(project):
    files = """
        === Codec.java
        package my_app;
        class Codec {
            native int encode(int n);
            static native int decode();
            native void registered();
            native int errFull();
            class Inner { native void run(); }
        }
        class Theirs { native void elsewhere(); }
        === codec.c
        JNIEXPORT jint JNICALL Java_my_1app_Codec_encode__I(JNIEnv *env) { return 1; }
        #define ERROR(name) JNIEXPORT jint Java_my_1app_Codec_err##name(JNIEnv *env) { return 1; }
        static JNINativeMethod methods[] = {{"registered", "()V", (void *) impl}};
        === lib.rs
        #[no_mangle] pub extern "system" fn Java_my_1app_Codec_00024Inner_run() {}
    """
    assert joins(project, files) == {
        "Java_my_1app_Codec_encode matched Java_my_1app_Codec_encode__I",
        "Java_my_1app_Codec_00024Inner_run matched Java_my_1app_Codec_00024Inner_run",
        "Java_my_1app_Codec_decode no_export",
        "Java_my_1app_Theirs_elsewhere external",
    }
