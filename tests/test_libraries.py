import subprocess
import sys


def test_a_module_loads_without_its_package_and_the_package_still_loads_whole():
    code = (
        "import sys; from grader.libraries import module_alone;"
        "alone = module_alone('nutpie._lib');"
        "assert 'arviz' not in sys.modules and 'nutpie.sample' not in sys.modules;"
        "import nutpie;"
        "assert nutpie.sample and sys.modules['nutpie._lib'] is alone"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
