"""Routes and requests in Java and C#."""

from bridges.halves import calls, routes


def test_spring_composes_class_and_method_paths(project):
    files = """
        === Paths.java
        class Paths { static final String API = "/api"; }
        === Books.java
        @RestController @RequestMapping(Paths.API + "/books")
        class Books {
            @GetMapping void list() {}
            @GetMapping({"/{id:[0-9]+}", "by/{id}"}) void one(int id) {}
            @RequestMapping(path = "/x", method = {RequestMethod.PUT, RequestMethod.POST}) void save() {}
            @RequestMapping("/files/**") void files() {}
            @GetMapping(Library.PATH) void unknown() {}
        }
    """
    assert routes(project, files) == {
        "GET /api/books",
        "GET /api/books/{}",
        "GET /api/books/by/{}",
        "PUT /api/books/x",
        "POST /api/books/x",
        "ANY /api/books/files/{}",
    }
    assert len(project.data("trace_across_languages")["unread"]) == 1


def test_spring_inherits_mappings(project):
    files = """
        === Crud.java
        abstract class Crud<T> { @DeleteMapping("/{id}") void drop(T id) {} }
        === Api.java
        interface Api { @GetMapping("/top") void top(); }
        === Books.java
        @RestController @RequestMapping("/books")
        class Books extends Crud<Long> implements Api { public void top() {} }
    """
    assert routes(project, files) == {"DELETE /books/{}", "GET /books/top"}


def test_each_spring_module_has_its_own_context_path(project):
    files = """
        === a/src/main/java/A.java
        @RestController
        class A { @GetMapping("${books.path:/books}") void list() {} }
        === a/src/main/resources/application.properties
        server.servlet.context-path=/a
        books.path=/novels
        === b/src/main/java/B.java
        @RestController
        class B { @GetMapping("${books.path:/books}") void list() {} }
        === b/src/main/resources/application.yml
        server:
          port: 1
          servlet:
            contextPath: ${ROOT:/b} # ours
        ---
        server.servlet.context-path: /staging
    """
    assert routes(project, files) == {"GET /a/novels", "GET /b/books"}


def test_jax_rs_follows_interfaces_and_sub_resources(project):
    files = """
        === App.java
        import jakarta.ws.rs.*;
        @ApplicationPath("/rest") class App {}
        === Api.java
        import jakarta.ws.rs.*;
        @Path("books") interface Api {
            @GET String list();
            @Path("{id}/notes") Notes notes();
        }
        === Books.java
        class Books implements Api { public String list() { return null; } }
        === Notes.java
        import jakarta.ws.rs.*;
        class Notes { @DELETE @Path("{n}") public void drop() {} }
    """
    assert routes(project, files) == {"GET /rest/books", "DELETE /rest/books/{}/notes/{}"}


def test_rest_template(project):
    files = """
        === Shop.java
        import org.springframework.web.client.RestTemplate;
        class Shop {
            RestTemplate rest; java.util.Map<String, String> cache; String host;
            void run(int id) {
                rest.getForObject(host + "/books/{id}", String.class, id);
                rest.exchange(String.format("%s/books/%d", host, id), HttpMethod.PUT, null, String.class);
                rest.delete("https://example.org/books");
                cache.put("/books", "");
            }
        }
    """
    assert calls(project, files) == ["GET /books/{}", "PUT /books/{}", "external"]


def test_chained_java_clients(project):
    files = """
        === Shop.java
        import java.net.http.HttpRequest; import okhttp3.Request;
        class Shop {
            WebClient web = WebClient.builder().baseUrl("http://localhost/api").build();
            void run(String host) {
                web.post().uri("/a/{id}", 1).retrieve();
                web.method(HttpMethod.PUT).uri(b -> b.path("/b").queryParam("q", 1).build()).retrieve();
                HttpRequest.newBuilder(URI.create(host + "/c")).build();
                HttpRequest.newBuilder().DELETE().uri(URI.create(host + "/d")).build();
                new Request.Builder().url(host + "/e").patch(body).build();
                gateway.path("/f").uri("lb://books");
            }
        }
    """
    expected = ["POST /api/a/{}", "PUT /api/b", "GET /c", "DELETE /d", "PATCH /e"]
    assert calls(project, files) == expected


def test_java_client_interfaces_are_no_routes(project):
    files = """
        === A.java
        @FeignClient(name = "a", path = "/a")
        interface A { @PutMapping("/{id}") void f(); }
        === B.java
        import retrofit2.http.*;
        interface B { @GET("b/{id}") void f(@Path("id") int id); }
        === C.java
        interface C { @RequestLine("POST /c?x={x}") void f(); }
        === D.java
        @HttpExchange("/d") interface D { @GetExchange("/all") void f(); }
        === E.java
        import jakarta.ws.rs.*;
        @RegisterRestClient @Path("/e") interface E { @DELETE void f(); }
        === F.java
        @FeignClient(url = "https://example.org")
        interface F { @GetMapping("/f") void f(); }
    """
    assert calls(project, files) == [
        "PUT /a/{}",
        "GET /b/{}",
        "POST /c",
        "GET /d/all",
        "DELETE /e",
        "external",
    ]
    assert routes(project, files) == set()


def test_controllers_inherit_their_route_and_fill_its_tokens(project):
    files = """
        === Base.cs
        [ApiController, Route("api/[controller]")] public abstract class Base : ControllerBase {}
        === Books.cs
        public class BooksController : Base {
            [HttpGet] public void List() {}
            [HttpGet("{id:int}", Name = "one")] public void One(int id) {}
            [HttpPost("[action]")] public void ImportAsync() {}
            [HttpPut, HttpPatch, Route("{id}")] public void Save(int id) {}
            [HttpGet("~/health")] public void Health() {}
            [NonAction] public void Helper() {}
            public override void OnActionExecuting(Context context) {}
            private void Hidden() {}
        }
        === Dto.cs
        [Route("/hello")] public class Hello { public void Validate() {} }
    """
    assert routes(project, files) == {
        "GET /api/Books",
        "GET /api/Books/{}",
        "POST /api/Books/Import",
        "PUT /api/Books/{}",
        "PATCH /api/Books/{}",
        "GET /health",
    }


def test_conventional_routes(project):
    files = """
        === Program.cs
        app.MapDefaultControllerRoute();
        === Home.cs
        public class HomeController : Controller { [HttpGet] public void Index() {} }
    """
    assert routes(project, files) == {"GET /", "GET /Home", "GET /Home/Index", "GET /Home/Index/{}"}


def test_minimal_apis_compose_groups(project):
    files = """
        === Program.cs
        var app = builder.Build();
        var api = app.MapGroup("/api").RequireAuthorization();
        api.MapGroup("books").MapGet("/{id}", (int id) => id);
        app.MapHub<Chat>("/chat");
        app.Map("/ping", () => 1);
        app.Map("/admin", admin => admin.UseStaticFiles());
        mapper.Map("/a", target);
    """
    assert routes(project, files) == {"GET /api/books/{}", "ANY /chat", "ANY /ping"}


def test_identity_endpoints_join_their_group(project):
    files = """
        === Program.cs
        app.MapGroup("/users").MapIdentityApi<User>();
    """
    assert {"POST /users/login", "GET /users/manage/info"} < routes(project, files)


def test_http_client(project):
    files = """
        === Shop.cs
        public class Shop(HttpClient http, IDistributedCache cache) {
            const string Books = "api/books";
            public async Task Run(int id) {
                await http.GetFromJsonAsync<Book>($"{Books}/{id}?full=1");
                await http.DeleteAsync(Books + "/" + id);
                var message = new HttpRequestMessage(HttpMethod.Post, Books);
                await cache.GetAsync("api/books");
            }
        }
    """
    assert calls(project, files) == [
        "GET /api/books/{}",
        "DELETE /api/books/{}",
        "POST /api/books",
    ]


def test_base_address_comes_from_the_registration(project):
    files = """
        === Program.cs
        services.AddHttpClient<Weather>(c => c.BaseAddress = new Uri("https://example.org"));
        services.AddRefitClient<IBooks>()
            .ConfigureHttpClient(c => c.BaseAddress = new Uri("http://localhost/v1"));
        === Books.cs
        public interface IBooks { [Put("/books/{id}")] Task Save(int id); }
        === Weather.cs
        class Weather(HttpClient http) { void Get() => http.GetStringAsync("today"); }
    """
    assert calls(project, files) == ["PUT /v1/books/{}", "external"]


def test_a_base_address_does_not_lead_every_url(project):
    files = """
        === Shop.cs
        class Shop {
            HttpClient http = new HttpClient { BaseAddress = new Uri("http://localhost/v1/") };
            void Run(Link link) {
                http.GetAsync("books");
                http.GetAsync("/health");
                http.GetAsync(link.Target);
            }
        }
    """
    assert calls(project, files) == ["GET /v1/books", "GET /health", "dynamic"]


def test_a_config_server_holds_the_context_path(project):
    files = """
        === shop/src/main/java/Books.java
        @RestController class Books { @GetMapping("/books") void list() {} }
        === shop/src/main/resources/bootstrap.yml
        spring.application.name: shop
        === config/src/main/resources/shared/shop.yml
        server.servlet.context-path: /shop
    """
    assert routes(project, files) == {"GET /shop/books"}


def test_minimal_apis_in_extension_methods(project):
    files = """
        === Program.cs
        var app = builder.Build();
        app.MapGroup("/api").MapBooks();
        === Books.cs
        public static class Books {
            public static void MapBooks(this IEndpointRouteBuilder group) {
                group.MapMethods("/books", ["PUT", "PATCH"], () => 1);
            }
        }
    """
    assert routes(project, files) == {"PUT /api/books", "PATCH /api/books"}


def test_a_loop_over_a_short_list_maps_each_path(project):
    files = """
        === Program.cs
        var app = WebApplication.CreateBuilder(args).Build();
        foreach (var path in new[] { "/health", "/ready" }) { app.MapGet(path, () => "ok"); }
    """
    assert routes(project, files) == {"GET /health", "GET /ready"}
