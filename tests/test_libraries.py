import subprocess
import sys


def test_a_module_loads_without_its_package_and_the_package_still_loads_whole():
    code = (
        "import sys; from grader.libraries import module_alone;"
        "alone = module_alone('copydetect.utils');"
        "assert 'matplotlib' not in sys.modules;"
        "import copydetect;"
        "assert copydetect.CopyDetector and copydetect.detector.filter_code is alone.filter_code"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
