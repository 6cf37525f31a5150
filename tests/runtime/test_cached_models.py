import os
import socket
import subprocess
import sys
from select import select

from demoner.model.pretrained import Vocabulary, load_model
from tests.helpers import TINY


def test_a_downloaded_encoder_loads_without_asking_the_hub():
    assert Vocabulary(TINY, one_way=False) and load_model(TINY)
    program = "from demoner.model.pretrained import *; import sys; name = sys.argv[1];"
    program += "Vocabulary(name, one_way=False); load_model(name)"
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}"}
        own |= {"NO_PROXY": "127.0.0.1"}
        subprocess.run([sys.executable, "-c", program, TINY], env=os.environ | own, check=True)
        assert not select([silent_hub], [], [], 0)[0]
