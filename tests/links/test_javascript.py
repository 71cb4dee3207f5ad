from links.marks import cases

test_links = cases(
    scopes="""
        === a.js
        function shut() {}
        function nested() {
          shut(); // -> nested.shut
          function shut() {}
        }
        function given(shut) {
          shut(); // -> unknown
        }
    """,
    commonjs="""
        === door.js
        exports.shut = function () {};
        === lid/index.js
        module.exports = lift;
        function lift() {}
        === index.js
        module.exports = require("./lid");
        === a.js
        const { shut: close } = require("./door");
        const raise = require("./");
        close(); // -> shut
        raise(); // -> lift
        require("./door").shut(); // -> shut
    """,
    inheritance="""
        === a.js
        class Base { shut() {} lock() {} }
        class Door extends Base {
          lock() {
            [1].forEach(() => this.shut()); // -> Base.shut
            super.lock(); // -> Base.lock
          }
        }
    """,
    prototypes="""
        === a.js
        function Door() {}
        Door.prototype.shut = function () {};
        Door.prototype.lock = function () {
          this.shut(); // -> Door.shut
        };
        new Door().lock(); // -> Door.lock
    """,
    receivers="""
        === a.js
        class Door { shut() {} }
        class House { constructor() { this.back = new Door(); } }
        /** @param {Door} door */
        function visit(door) {
          door.shut(); // -> Door.shut
          new House().back.shut(); // -> Door.shut
        }
    """,
    jsx="""
        === door.jsx
        export default function Door() {}
        === a.jsx
        import Gate from "./door";
        const view = <Gate />; // -> Door
    """,
    members_mixed_into_a_function="""
        === a.js
        const proto = { init() {} };
        function create() {
          const app = function () {};
          mixin(app, proto);
          app.init(); // -> unknown
        }
    """,
    variable_that_holds_a_library_value="""
        === lib.js
        exports.Router = require("router");
        === a.js
        var Router = require("./lib").Router;
        new Router(); // -> external
    """,
    namesakes="""
        === a.js
        const path = require("path");
        function join() {}
        function settle() {}
        function undo(pick) {
          path.join("a"); // -> external
          [].join(); // -> external
          pick().settle(); // -> unknown
        }
    """,
)
