import os
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

# Python imports this in every process of the run, so that no job knows any other address.
SITECUSTOMIZE = """
import sys
if any("jobs/fetch/" in word for word in sys.orig_argv):
    from reprorec.data import download
    download.MIRRORS.clear()
    download.MIRRORS["ml-100k"] = (download.Web("http://127.0.0.1:{port}/ml-100k.zip", None),)
"""


@pytest.fixture
def mirror(tmp_path_factory):
    """An HTTP server on loopback as the only mirror. It serves `folder`, which starts empty."""
    folder, site = tmp_path_factory.mktemp("mirror"), tmp_path_factory.mktemp("site")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE.format(port=server.server_port))
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    yield SimpleNamespace(folder=folder, env={"PYTHONPATH": path})
    server.shutdown()
    server.server_close()
