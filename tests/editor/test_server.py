import socket


def test_only_the_editor_s_own_page_is_answered(config, open_editor):
    editor = open_editor(config)
    get, edit = editor.client.get, {"version": 0, "edit": {"action": "features", "drop": "region"}}
    for path in ("/", "/?token=wrong", "/?token=é", "/api/card", "/api/candidates", "/page/wrong/main.js"):
        assert get(path).status_code == 403
    assert get("/?token=secret", headers={"Host": "other.example"}).status_code == 403
    for origin in ("http://other.example", "http://localhost:81", "null"):
        assert editor.client.post("/api/edit?token=secret", json=edit, headers={"Origin": origin}).status_code == 403
    assert "region" in editor.card.features
    own = editor.client.post("/api/edit?token=secret", json=edit, headers={"Origin": "http://localhost"})
    assert own.status_code == 200 and "default-src 'self'" in own.headers["Content-Security-Policy"]


def test_a_window_that_is_behind_changes_nothing(config, open_editor):
    editor = open_editor(config)
    editor.edit("features", drop="region")
    assert editor.post("edit", version=0, edit={"action": "features", "drop": "debt"}).status_code == 409
    assert editor.post("save", version=0).status_code == 409
    assert "debt" in editor.card.features


def test_a_port_in_use_is_named(config, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = command("edit", config, "--port", port, "--no-browser")
    assert result.exit_code == 2 and f"Can't listen on port {port}" in result.stderr
