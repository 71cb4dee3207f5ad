from facts import calls, imports, item, kinds, read, visibilities


def test_vue_options_belong_to_the_component():
    facts = read("a.vue", """
        <template><p>{{ total }}</p></template>
        <!-- <script>function gone() {}</script> -->
        <script>
        export default {
          computed: { total() {} },
          watch: { total() { this.save() } },
          methods: { save() {} },
        }
        </script>
    """)
    assert kinds(facts) == [
        "const default",
        "method default.total",
        "method default.watch.total",
        "method default.save",
    ]
    assert (facts.language, item(facts, "default.save").line) == ("javascript", 7)
    assert calls(facts) == {"default save"}


def test_both_blocks_of_a_vue_file_are_read_at_their_lines():
    facts = read("a.vue", """
        <script lang="ts">export interface Props {}</script>
        <style>p { color: red }</style>
        <script setup lang="ts" generic="T extends List<string>">
        import Row from "./Row.vue"
        function pick(row: T) {}
        </script>
    """)
    assert [(each.name, each.line) for each in facts.items] == [("Props", 1), ("pick", 5), ("default", 1)]
    assert (facts.language, facts.error_line) == ("typescript", None)
    assert imports(facts) == [("./Row.vue", "default", "Row")]


def test_svelte_keeps_its_names_and_data_blocks_are_skipped():
    facts = read("a.svelte", """
        <svelte:head><script type="application/ld+json">{"a": 1, "b": 2}</script></svelte:head>
        <script>
          let count = 0
          $: doubled = twice(count)
        </script>
    """)
    assert visibilities(facts) == {"count": "unexported", "default": "public"}
    assert (calls(facts), facts.error_line) == ({"twice"}, None)


def test_a_missing_or_unclosed_script_is_no_failure():
    assert kinds(read("a.vue", "<template><p /></template>")) == ["class default"]
    assert kinds(read("a.vue", "<script>\nfunction open() {}")) == ["function open", "class default"]


def test_a_component_exported_by_name_needs_no_stand_in():
    facts = read("a.vue", "<script>\nconst Cart = {}\nexport default Cart\n</script>")
    assert kinds(facts) == ["const Cart"]


def test_the_code_of_a_template_uses_names_and_its_text_does_not(project):
    project.write("""
        === user.ts
        export interface User { nick: string }
        export function save() {}
        === Form.vue
        <template>
          <p class="save">save {{ user.nick }}</p>
          <Field v-model="form.nick" @save="log('save')" />
          <button @click="save" /> <!-- {{ save }} -->
        </template>
        <script setup>import { save } from "./user"</script>
        <style>p { save: 1 }</style>
    """)

    def lines_using(name):
        return [each["line"] for each in project.data("find_references", name=name)["references"]]

    assert (lines_using("User.nick"), lines_using("save")) == ([2, 3], [4, 6])


def test_an_anonymous_default_export_goes_by_its_file_s_name(project):
    project.write("""
        === TaskLog.vue
        <script>export default {
          methods: { stop() { switch (mode) { default: } } } }</script>
        === side-bar.svelte
        <script>function fold() {}</script>
        === Menu/index.js
        export default function () {}
        === Cart.jsx
        function Cart() {}
        export default memo(Cart)
        === main.js
        import Log from "./TaskLog.vue"
        show(Log)
    """)

    def found(name):
        return [each["qualified"] for each in project.data("get_item", name=name)["items"]]

    for name in ("TaskLog", "TaskLog.stop", "SideBar", "Menu", "Cart"):
        assert found(name) == [name]
    assert found("side-bar") == ["SideBar"] and found("SideBar.fold") == ["fold"]
    assert found("default.stop") == ["TaskLog.stop"] and found("Menu.stop") == []
    assert "Near: TaskLog" in project.ask("get_item", name="TaskLogs")
    uses = project.data("find_references", name="TaskLog")["references"]
    assert [(each["file"], each["line"]) for each in uses] == [("main.js", 1), ("main.js", 2)]
