from links.marks import cases

test_links = cases(
    barrels="""
        === shop/door.ts
        export function shut() {}
        === shop/lid.ts
        export default function lift() {}
        === shop/index.ts
        export * from "./door.js";
        export * as doors from "./door";
        export { default as raise } from "./lid";
        === a.ts
        import { shut as close, raise, doors } from "./shop";
        close(); // -> shut
        raise(); // -> lift
        doors.shut(); // -> shut
    """,
    tsconfig_paths="""
        === tsconfig.json
        { "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["src/*"], } } }
        === src/door.ts
        export function shut() {}
        === src/deep/a.ts
        import { shut } from "@/door";
        shut(); // -> shut
    """,
    workspace_packages="""
        === packages/door/package.json
        { "name": "@shop/door", "main": "dist/index.js" }
        === packages/door/src/index.ts
        export function shut() {}
        === packages/app/a.ts
        import { shut } from "@shop/door";
        shut(); // -> shut
    """,
    receivers="""
        === a.ts
        interface Door { shut(): void }
        class Box<T> { take(): T { throw 0; } }
        class House {
          constructor(private back: Door) {}
          async front(): Promise<Door> { return this.back; }
          async visit(doors: Door[], named: Map<string, Door>, box: Box<Door>) {
            this.back.shut(); // -> Door.shut
            (await this.front()).shut(); // -> Door.shut
            named.get("a")?.shut(); // -> Door.shut
            box.take().shut(); // -> Door.shut
            for (const door of doors) door.shut(); // -> Door.shut
            doors.forEach((door) => door.shut()); // -> Door.shut
          }
        }
    """,
    overloads="""
        === a.ts
        function shut(force: number): void;
        function shut(force: string): void;
        function shut(force: unknown) {}
        shut(1); // -> shut @ unknown
    """,
    jsx_and_decorators="""
        === a.tsx
        function traced(target: unknown) {}
        const Door = () => null;
        @traced // -> traced
        class House {}
        const view = <Door />; // -> Door
    """,
    namesakes="""
        === a.ts
        import { parse } from "yaml";
        class Stack { pop() {} parse() {} }
        function undo(steps: string[], anything: any) {
          steps.pop(); // -> external
          parse(""); // -> external
          anything.pop(); // -> unknown
        }
    """,
    namespaces="""
        === a.ts
        namespace Shop { export function shut() {} }
        Shop.shut(); // -> shut
    """,
    injected="""
        === door.ts
        export class Door { shut() {} }
        export const doors = { front: new Door() }
        export const KEY = makeToken()
        === hall.ts
        import { inject } from "@angular/core"
        import { Door, doors, KEY } from "./door"
        class Hall {
          door = inject(Door)
          other = inject<Door>(KEY)
          walk() {
            this.door.shut() // -> Door.shut
            this.other.shut() // -> Door.shut
            inject(KEY).shut() // -> unknown
            doors.front.shut() // -> Door.shut
          }
        }
    """,
)
