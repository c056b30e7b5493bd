"""`scorecard edit`: serves the editor on this machine until it is stopped."""

import gc
import logging
import secrets
import socket
import threading
import webbrowser
from importlib.util import find_spec
from pathlib import Path

from pipelines.inputs import open_engine, read_dataset
from pipelines.terminal import progress, say
from scorecard.errors import ConfigError
from scorecard.fitting.choice import one_thread

_NO_EXTRA = 'The editor needs the edit extra. In the package\'s folder, run: pip install ".[edit]"'


def edit(path: Path, port: int, *, browser: bool) -> None:
    try:
        import waitress

        from scorecard.editor.config_file import ConfigFile
        from scorecard.editor.history import History
        from scorecard.editor.server import HOST, application
    except ModuleNotFoundError:
        raise ConfigError(_NO_EXTRA) from None
    if not find_spec("plotly"):  # only its script is used, so nothing imports it
        raise ConfigError(_NO_EXTRA)
    file = ConfigFile(path)
    # Requests overlap, and one that lifted the limit on BLAS threads could change the last digits of another's fit.
    with _listening(HOST, port) as listener, open_engine(file.config) as engine, one_thread():
        with progress() as step:
            history = History(file, read_dataset(file.config, engine, step)[0], step)
        gc.freeze()  # or now and then an edit would wait for a sweep through all that has been loaded
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page's files always queue for a moment
        server = waitress.create_server(application(history, token, port), sockets=[listener])
        address = f"http://{HOST}:{port}/?token={token}"
        say([f"The editor is at {address}", "Press Ctrl-C to stop it."])
        if browser:  # a browser in the terminal would not return until the page had been served
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()
    if history.unsaved:
        say([f"Stopped. The last edits were not saved to {path}."], error=True)


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise ConfigError(f"Can't listen on port {port}: {reason}. Give another --port, or none.") from None
