<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "https://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage branch-rate="0" branches-covered="0" branches-valid="0" complexity="0" line-rate="0.8" lines-covered="8" lines-valid="10" timestamp="1799084410" version="2.0.3">
    <sources>
        <source>/ci/project/rs</source>
    </sources>
    <packages>
        <package line-rate="0.8" branch-rate="0" name="src" complexity="0">
            <classes>
                <class branch-rate="0" complexity="0" filename="src/main.rs" line-rate="0.8" name="src.main.rs">
                    <methods>
                        <method name="cart::main" signature="" complexity="0" line-rate="1" branch-rate="1">
                            <lines>
                                <line hits="1" number="9" branch="false"/>
                            </lines>
                        </method>
                        <method name="cart::total" signature="" complexity="0" line-rate="1" branch-rate="1">
                            <lines>
                                <line hits="1" number="1" branch="false"/>
                            </lines>
                        </method>
                    </methods>
                    <lines>
                        <line branch="false" hits="1" number="1"/>
                        <line branch="false" hits="1" number="2"/>
                        <line branch="false" hits="0" number="3"/>
                        <line branch="false" hits="0" number="4"/>
                        <line branch="false" hits="1" number="5"/>
                        <line branch="false" hits="1" number="6"/>
                        <line branch="false" hits="1" number="7"/>
                        <line branch="false" hits="1" number="9"/>
                        <line branch="false" hits="1" number="10"/>
                        <line branch="false" hits="1" number="11"/>
                    </lines>
                </class>
            </classes>
        </package>
    </packages>
</coverage>